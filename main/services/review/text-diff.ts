import { isUtf8 } from 'node:buffer';
import { git } from '#main/system/git/git.ts';
import { readBlobs } from '#main/system/git/objects.ts';
import type { BlobPair, TextDiff } from '#shared/api/review.ts';

/** Git's diff of each pair of blobs. It compares bytes, so it sees a change whatever the file's encoding. */
export async function textDiffs(cwd: string, pairs: BlobPair[]): Promise<TextDiff[]> {
  const hashes = pairs.flatMap(({ before, after }) => [before, after].filter((hash) => hash !== null));
  const [blobs, hunks] = await Promise.all([readBlobs(cwd, hashes), hunksOf(cwd, pairs)]);
  const read = (hash: string | null): Buffer => (hash && blobs[hashes.indexOf(hash)]) || Buffer.alloc(0);
  return pairs.map(({ before, after }, index) => {
    const [old, now] = [read(before), read(after)];
    return {
      before: decodeText(old),
      after: decodeText(now),
      hunks: hunks.get(index) ?? '',
      remarks: before && after ? unseenChanges(old, now) : isUtf8(old) && isUtf8(now) ? [] : [notUtf8],
    };
  });
}

/** A line that is not UTF-8 is read as Latin-1, in which no two bytes look the same. */
export function decodeText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[^\n]+/g, (line) => {
    const own = Buffer.from(line, 'latin1');
    return isUtf8(own) ? own.toString() : line.replace(/[\x80-\x9f]/g, (it) => `\\x${it.charCodeAt(0).toString(16)}`);
  });
}

/** By the index of each pair. The blobs are put in two trees under those numbers, so that one process compares all. */
async function hunksOf(cwd: string, pairs: BlobPair[]): Promise<Map<number, string>> {
  const listing = (side: keyof BlobPair): string =>
    pairs.map((pair, index) => (pair[side] ? `100644 blob ${pair[side]}\t${index}\n` : '')).join('');
  const trees = await git(cwd, ['mktree', '--batch'], { input: `${listing('before')}\n${listing('after')}\n` });
  const flags = ['--patch', '--unified=4', '--text', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const { text } = await git(cwd, ['diff-tree', ...flags, ...trees.text.split('\n')]);
  const files = `\n${text}`.split('\ndiff --git a/').slice(1);
  return new Map(
    files.map((file) => {
      // With `diff.suppressBlankEmpty`, an empty line of context has no mark.
      const marks = file.split('\n').map((line) => /^@@ .+? @@/.exec(line)?.[0] ?? line[0] ?? ' ');
      const first = marks.findIndex((mark) => mark.startsWith('@@'));
      return [Number.parseInt(file), first === -1 ? '' : `${marks.slice(first).join('\n')}\n`];
    }),
  );
}

const notUtf8 = 'Not UTF-8, so shown as Latin-1';

function lineEndings(bytes: Buffer): string | null {
  const text = bytes.toString('latin1');
  const kinds = Object.entries({ LF: /(?<!\r)\n/, CRLF: /\r\n/, CR: /\r(?!\n)/ }).filter(([, it]) => it.test(text));
  return kinds.map(([name]) => name).join(' and ') || null;
}

/** What has changed that the lines of a diff do not show. */
function unseenChanges(before: Buffer, after: Buffer): string[] {
  const [old, now] = [decodeText(before), decodeText(after)];
  const [endedBy, endsBy] = [lineEndings(before), lineEndings(after)];
  const [hadMark, hasMark] = [old.startsWith('\ufeff'), now.startsWith('\ufeff')];
  const endingsOnly = old !== now && old.replace(/\r\n?/g, '\n') === now.replace(/\r\n?/g, '\n');
  const endings = endedBy === endsBy ? '' : `: ${endedBy} → ${endsBy}`;
  const encodingOf = (bytes: Buffer): string => (isUtf8(bytes) ? 'UTF-8' : 'not UTF-8');
  return [
    endingsOnly
      ? `Only line endings changed${endings}`
      : endedBy && endsBy && endings && `Line endings changed${endings}`,
    hadMark !== hasMark && `Byte-order mark ${hasMark ? 'added' : 'removed'}`,
    isUtf8(before) !== isUtf8(after) && `Encoding changed: ${encodingOf(before)} → ${encodingOf(after)}`,
    !(isUtf8(before) && isUtf8(after)) && notUtf8,
  ].filter((remark): remark is string => !!remark);
}
