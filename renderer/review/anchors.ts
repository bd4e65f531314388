import type { FileDiffMetadata, SelectedLineRange } from '@pierre/diffs';
import type { Anchor, ChangedFile } from '#shared/api/review.ts';
import { limits } from '#shared/limits.ts';

type Side = Anchor['side'];
type Commits = { from: string; to: string };

/** A line of the diff, with its number on each side that has it. */
type DiffRow = Partial<Record<Side, number>>;

/** Every line of the file, as a unified diff with nothing folded would list them. */
function rowsOf({ hunks, additionLines }: FileDiffMetadata): DiffRow[] {
  const rows: DiffRow[] = [];
  let [deletions, additions] = [0, 0];
  const unchangedUpTo = (line: number): void => {
    while (additions < line) rows.push({ deletions: ++deletions, additions: ++additions });
  };
  for (const content of hunks.flatMap(({ hunkContent }) => hunkContent)) {
    if (content.type !== 'change') continue;
    unchangedUpTo(content.additionLineIndex);
    for (let left = content.deletions; left > 0; left--) rows.push({ deletions: ++deletions });
    for (let left = content.additions; left > 0; left--) rows.push({ additions: ++additions });
  }
  unchangedUpTo(additionLines.length);
  return rows;
}

/** Each run of changed lines, from its first to its last. */
export function changesOf(diff: FileDiffMetadata): SelectedLineRange[] {
  const changes: SelectedLineRange[] = [];
  let run: SelectedLineRange | null = null;
  for (const { additions, deletions } of rowsOf(diff)) {
    const [side, line] = additions ? (['additions', additions] as const) : (['deletions', deletions ?? 1] as const);
    if (additions && deletions) run = null;
    else if (run) Object.assign(run, { end: line, endSide: side });
    else changes.push((run = { start: line, side, end: line, endSide: side }));
  }
  return changes;
}

function onSide(file: ChangedFile, side: Side, { from, to }: Commits): Pick<Anchor, 'commit' | 'path' | 'side'> {
  return side === 'additions' ? { commit: to, path: file.path, side } : { commit: from, path: file.oldPath, side };
}

export function fileAnchor(file: ChangedFile, commits: Commits): Anchor {
  return { ...onSide(file, file.after ? 'additions' : 'deletions', commits), start: 0, end: 0, code: '' };
}

/** It lies on the new side, unless every selected line was removed. `split`: the two sides are in columns. */
export function linesAnchor(
  file: ChangedFile,
  diff: FileDiffMetadata,
  { start, side: startSide = 'additions', end, endSide = startSide }: SelectedLineRange,
  { split, ...commits }: Commits & { split: boolean },
): Anchor {
  const all = rowsOf(diff);
  const ends = [all.findIndex((row) => row[startSide] === start), all.findIndex((row) => row[endSide] === end)];
  if (ends.includes(-1)) return fileAnchor(file, commits);
  const between = all.slice(Math.min(...ends), Math.max(...ends) + 1);
  const rows = split && startSide === endSide ? between.filter((row) => row[startSide]) : between;
  const side = rows.some(({ additions }) => additions) ? 'additions' : 'deletions';
  const numbers = rows.flatMap((row) => row[side] ?? []);
  const removed = rows.length - numbers.length;
  const code = rows.map(({ additions, deletions = 0 }) => {
    const text = additions ? diff.additionLines[additions - 1] : diff.deletionLines[deletions - 1];
    const mark = additions ? (deletions ? ' ' : '+') : '-';
    return `${removed > 0 ? mark : ''}${text?.replace(/\r?\n$/, '')}`;
  });
  return {
    ...onSide(file, side, commits),
    start: numbers[0] ?? 0,
    end: numbers.at(-1) ?? 0,
    ...(removed > 0 && { removed }),
    code: code.join('\n').slice(0, limits.hintChars),
  };
}
