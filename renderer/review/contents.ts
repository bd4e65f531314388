import type { FileDiffMetadata } from '@pierre/diffs';
import type { ChangedFile, FileSide } from '#shared/api/review.ts';
import { formatBytes, shortHash } from '#shared/text.ts';
import { sizeChange } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { parseDiff } from './parse-diff.ts';

/** `text` says what has changed that the rest does not show. */
export type Content = { text: string } & (
  | { kind: 'diff'; diff: FileDiffMetadata }
  | { kind: 'image'; before: string | null; after: string | null }
  /** Shown in words alone. `loadable` ones are only held back for their size. */
  | { kind: 'note'; loadable: boolean }
);

const eagerBytes = 300 * 1024;
const eagerLines = 2000;
/** Git does not compare the lines of a larger file. */
const largestBytes = 16 * 1024 ** 2;

const imageTypes: Record<string, string> = {
  png: 'png',
  jpg: 'jpeg',
  jpeg: 'jpeg',
  gif: 'gif',
  webp: 'webp',
  avif: 'avif',
  ico: 'x-icon',
};

export const contentKey = ({ path, before, after }: ChangedFile): string => `${before?.hash}:${after?.hash}:${path}`;

const imageType = ({ path, binary }: ChangedFile): string | undefined =>
  binary ? imageTypes[path.split('.').at(-1)?.toLowerCase() ?? ''] : undefined;

function describe({ before, after }: ChangedFile, ...remarks: string[]): string {
  const mode = before && after && before.mode !== after.mode && `Mode ${before.mode} → ${after.mode}`;
  return [...remarks, mode].filter(Boolean).join(' · ');
}

const originOf = ({ status, oldPath }: ChangedFile): string => (status === 'renamed' ? `Renamed from ${oldPath}` : '');

function noteFor(file: ChangedFile, requested: boolean): Content | null {
  const { before, after, added, removed, binary, generated, status } = file;
  const bytes = Math.max(before?.bytes ?? 0, after?.bytes ?? 0);
  const note = (text: string, loadable = false): Content => ({
    kind: 'note',
    text: describe(file, originOf(file), text),
    loadable,
  });
  const change = status === 'added' || status === 'deleted' ? status : 'changed';
  if (before?.hash === after?.hash) return note('');
  if (before?.mode === '160000' || after?.mode === '160000')
    return note(`Submodule ${change}: ${[before, after].flatMap((it) => (it ? shortHash(it.hash) : [])).join(' → ')}`);
  if (bytes === 0) return note(`Empty file ${change}`);
  if (bytes > largestBytes) return note(`Too large to show. File ${change}: ${sizeChange(file)}`);
  if (binary) return imageType(file) ? null : note(`Binary file ${change}: ${sizeChange(file)}`);
  const heldBack = !requested && (generated || bytes > eagerBytes || added + removed > eagerLines);
  return heldBack ? note(`−${removed} +${added}, ${formatBytes(bytes)}`, true) : null;
}

/** Reads some files and their diffs. Giant and generated ones are left for when they are `requested`. */
export async function loadContents(id: string, files: ChangedFile[], requested = false): Promise<Map<string, Content>> {
  const contents = new Map<string, Content>();
  const [texts, images]: [ChangedFile[], ChangedFile[]] = [[], []];
  for (const file of files) {
    const note = noteFor(file, requested);
    if (note) contents.set(contentKey(file), note);
    else (file.binary ? images : texts).push(file);
  }
  const pairs = texts.map(({ before, after }) => ({ before: before?.hash ?? null, after: after?.hash ?? null }));
  const hashes = images.flatMap(({ before, after }) => [before?.hash ?? [], after?.hash ?? []].flat());
  const [diffs, blobs] = await Promise.all([
    pairs.length > 0 ? api.review.diffs({ id, pairs }) : [],
    hashes.length > 0 ? api.review.blobs({ id, hashes }) : [],
  ]);
  for (const file of images) {
    // Never SVG: that is text, and is diffed as text.
    const source = (side: FileSide | null): string | null =>
      side && `data:image/${imageType(file)};base64,${blobs[hashes.indexOf(side.hash)]}`;
    const text = describe(file, originOf(file), sizeChange(file));
    contents.set(contentKey(file), { kind: 'image', text, before: source(file.before), after: source(file.after) });
  }
  for (const [index, file] of texts.entries()) {
    const diff = diffs[index];
    if (diff)
      contents.set(contentKey(file), {
        kind: 'diff',
        text: describe(file, ...diff.remarks),
        diff: parseDiff(file, diff),
      });
  }
  return contents;
}
