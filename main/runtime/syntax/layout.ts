import { applyEdits, lineEndOf, type Edit } from './edits.ts';

/** A stretch of a file that is test-side. */
export interface Part {
  /** Finds the same part in another version of the file. */
  key: string;
  /** The place that takes it, in a version that lacks it. */
  place: string;
  start: number;
  end: number;
  /** What of it is test-side. Empty for documentation with no example, which may gain one. */
  content: string;
  /** What must stand there once it is gone. */
  filler?: string;
}

export interface Layout {
  parts: Part[];
  places: Map<string, (part: string) => Edit>;
}

export const emptyLayout = (): Layout => ({ parts: [], places: new Map() });

export function atEndOf(text: string): (part: string) => Edit {
  const eol = lineEndOf(text);
  const gap = text === '' ? '' : eol;
  return (part) => ({ start: text.length, end: text.length, insert: gap + part + eol });
}

/** Numbers the repeats of a key. */
export function keyMaker(): (key: string) => string {
  const seen = new Map<string, number>();
  return (key) => {
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    return `${key}#${count}`;
  };
}

export const contentOf = ({ parts }: Layout): string =>
  parts
    .map(({ content }) => content)
    .filter(Boolean)
    .join('\n');

/** `source`, with the parts of `tests` for its own. A part whose owner is not in `source` has nowhere to go. */
export function swapParts(source: string, ours: Layout, tests: string, theirs: Layout): string {
  const wanted = new Map(theirs.parts.map((part) => [part.key, part]));
  const present = new Set(ours.parts.map(({ key }) => key));
  const textOf = ({ start, end }: Part): string => tests.slice(start, end);
  const changed = ours.parts.filter(({ key, content }) => content !== (wanted.get(key)?.content ?? ''));
  const added = theirs.parts.filter(({ key, content }) => content && !present.has(key));
  if (changed.length + added.length === 0) return source;
  if (sameAroundCuts(cutOut(source, ours), cutOut(tests, theirs))) return tests;
  return applyEdits(source, [
    ...changed.map(({ key, start, end, filler = '' }) => {
      const other = wanted.get(key);
      return { start, end, insert: other ? textOf(other) : filler };
    }),
    ...added.flatMap((part) => ours.places.get(part.place)?.(textOf(part)) ?? []),
  ]);
}

const cut = '\0';
const isSpacing = (char: string | undefined): boolean => char !== undefined && ' \t\r\n,\0'.includes(char);

const cutOut = (text: string, { parts }: Layout): string =>
  applyEdits(
    text,
    parts.map(({ start, end }) => ({ start, end, insert: cut })),
  );

/** A part brings blank lines and commas with it, so spacing counts only where no part was cut out. */
function sameAroundCuts(a: string, b: string): boolean {
  for (let i = 0, j = 0; i <= a.length || j <= b.length; i++, j++) {
    const [fromA, fromB] = [i, j];
    while (isSpacing(a[i])) i++;
    while (isSpacing(b[j])) j++;
    const [gapA, gapB] = [a.slice(fromA, i), b.slice(fromB, j)];
    if (a[i] !== b[j] || (gapA !== gapB && !(gapA + gapB).includes(cut))) return false;
  }
  return true;
}
