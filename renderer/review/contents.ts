import { parseDiffFromFile, type FileDiffMetadata } from '@pierre/diffs';
import type { ChangedFile, FileSide } from '#shared/api/review.ts';
import { api } from '../api/client.ts';

export type Content =
  | { kind: 'diff'; diff: FileDiffMetadata }
  | { kind: 'image'; before: string | null; after: string | null }
  /** Shown in words. `loadable` ones are only held back for their size. */
  | { kind: 'note'; text: string; loadable: boolean };

const eagerBytes = 300 * 1024;
const sliceMs = 12;
const eagerLines = 2000;
const largestBytes = 20 * 1024 ** 2;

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

function noteFor(file: ChangedFile, requested: boolean): Content | null {
  const { before, after, added, removed, binary, generated } = file;
  const bytes = Math.max(before?.bytes ?? 0, after?.bytes ?? 0);
  const size = bytes < 1024 ** 2 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
  const origin = file.status === 'renamed' ? `Renamed from ${file.oldPath}` : '';
  const note = (text: string, loadable = false): Content => ({
    kind: 'note',
    text: [origin, text].filter(Boolean).join(' · '),
    loadable,
  });
  if (before?.hash === after?.hash)
    return note(before?.mode === after?.mode ? '' : `Mode ${before?.mode} → ${after?.mode}`);
  if ((after ?? before)?.mode === '160000') return note('Submodule');
  if (bytes === 0) return note('Empty');
  if (bytes > largestBytes) return note(`${size}, too large to show`);
  if (binary) return imageType(file) ? null : note(size);
  return !requested && (generated || bytes > eagerBytes || added + removed > eagerLines) ? note(size, true) : null;
}

/** Reads and diffs some files. Giant and generated ones are left for when they are `requested`. */
export async function loadContents(id: string, files: ChangedFile[], requested = false): Promise<Map<string, Content>> {
  const wanted = files.filter((file) => !noteFor(file, requested));
  const read = async (some: ChangedFile[], encoding: 'utf8' | 'base64'): Promise<[string, string][]> => {
    const hashes = some.flatMap(({ before, after }) =>
      [before?.hash, after?.hash].filter((hash) => hash !== undefined),
    );
    const blobs = hashes.length > 0 ? await api.review.blobs({ id, hashes, encoding }) : [];
    return hashes.map((hash, index) => [hash, blobs[index] ?? '']);
  };
  const blobs = new Map(
    (
      await Promise.all([
        read(
          wanted.filter((file) => !file.binary),
          'utf8',
        ),
        read(
          wanted.filter((file) => file.binary),
          'base64',
        ),
      ])
    ).flat(),
  );
  const contents = new Map<string, Content>();
  let sliceStart = performance.now();
  for (const file of files) {
    contents.set(contentKey(file), noteFor(file, requested) ?? contentOf(file, blobs));
    // Diffing runs on the main thread, so it pauses now and then to keep scrolling smooth.
    if (performance.now() - sliceStart < sliceMs) continue;
    await new Promise((resolve) => setTimeout(resolve));
    sliceStart = performance.now();
  }
  return contents;
}

function contentOf(file: ChangedFile, blobs: Map<string, string>): Content {
  const type = imageType(file);
  // Never SVG: that is text, and is diffed as text.
  const image = (side: FileSide | null): string | null => side && `data:image/${type};base64,${blobs.get(side.hash)}`;
  if (type) return { kind: 'image', before: image(file.before), after: image(file.after) };
  const text = (name: string, side: FileSide | null): { name: string; contents: string; cacheKey: string } | null =>
    side && { name, contents: blobs.get(side.hash) ?? '', cacheKey: `${side.hash}:${name}` };
  return { kind: 'diff', diff: parseDiffFromFile(text(file.oldPath, file.before), text(file.path, file.after)) };
}
