import { processFile, type FileDiffMetadata } from '@pierre/diffs';
import type { ChangedFile, TextDiff } from '#shared/api/review.ts';

/** Colouring more than this would hold up every other file, and its result alone would stall the page. */
const mostColouredChars = 1024 ** 2;
const mostColouredLines = 10_000;

/** Git's diff, in the form that the viewer draws. */
export function parseDiff(file: ChangedFile, { before, after, hunks }: TextDiff): FileDiffMetadata {
  const { path, oldPath, status } = file;
  const diff = processFile(`--- old\n+++ new\n${hunks}`, {
    cacheKey: `${file.before?.hash}:${file.after?.hash}:${path}`,
    oldFile: { name: oldPath, contents: before },
    newFile: { name: path, contents: after },
    throwOnError: true,
  });
  if (!diff) throw new Error(`The diff of ${path} could not be read.`);
  const isLarge =
    Math.max(before.length, after.length) > mostColouredChars ||
    Math.max(diff.deletionLines.length, diff.additionLines.length) > mostColouredLines;
  return {
    ...diff,
    name: path,
    prevName: status === 'renamed' ? oldPath : undefined,
    type: ({ added: 'new', deleted: 'deleted', renamed: 'rename-changed', modified: 'change' } as const)[status],
    lang: isLarge ? 'text' : undefined,
  };
}
