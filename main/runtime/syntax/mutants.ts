import { dialects } from './dialects.ts';
import { applyEdits, inserting, lineEndOf, type Edit } from './edits.ts';
import { faultsIn, kinds, type Fault, type Source } from './faults.ts';
import { functionFaults } from './function-faults.ts';
import { inlineTests, mayHoldTests } from './inline-tests.ts';
import { childrenOf, withTree, type SyntaxNode } from './parse.ts';
import { isUnmutated } from './unmutated.ts';

export interface Mutant {
  /** Counted from 1, in the file as it was. */
  line: number;
  description: string;
  /** The whole file with the fault in it. It is made anew on each read. */
  text: string;
}

const mostPerLine = 3;
// Generated code can have a whole program on one line, or nest without end.
const mostNodesPerLine = 500;
const mostDepth = 200;

/** The small faults that can be planted in the changed lines: by line, and the best first within each. `removed` is the text of the lines that they replace. */
export async function findMutants(
  path: string,
  text: string,
  changedLines: ReadonlySet<number>,
  removed = '',
): Promise<Mutant[]> {
  if (changedLines.size === 0 || /\.d\.[cm]?ts$/.test(path)) return [];
  const lines = [...changedLines].sort((a, b) => a - b);
  const mutants = await withTree(path, text, (root, grammar) => {
    const found = faultsByLine(root, { grammar, dialect: dialects[grammar], text }, lines);
    const always = grammar === 'typescript' || grammar === 'tsx' ? [withoutTypeCheck(text)] : [];
    const isOld = ({ edit: { start, end } }: Fault): boolean => end > start && removed.includes(text.slice(start, end));
    return lines.flatMap((line) =>
      best(found.get(line) ?? [], isOld).map(({ description, edit }) => ({
        line,
        description,
        get text(): string {
          return applyEdits(text, [...always, edit]);
        },
      })),
    );
  });
  return mutants ?? [];
}

/** Nearly any fault can upset a narrowed or literal type, and some projects compile before they test. */
function withoutTypeCheck(text: string): Edit {
  const start = /^\uFEFF?(#!.*\r?\n)?/.exec(text)?.[0].length ?? 0;
  return inserting(start, `// @ts-nocheck${lineEndOf(text)}`);
}

/**
 * A fault in what is new on the line comes first, since that is what the change's tests are for. One of each kind comes
 * before a second of any, since what made one inconclusive will do so to its like.
 */
function best(faults: Fault[], isOld: (fault: Fault) => boolean): Fault[] {
  const ranked = faults.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  const firsts = ranked.filter((fault, index) => fault.kind !== ranked[index - 1]?.kind);
  const all = [...new Set([...firsts, ...ranked])];
  return [...all.filter((fault) => !isOld(fault)), ...all.filter(isOld)].slice(0, mostPerLine);
}

function faultsByLine(root: SyntaxNode, source: Source, lines: readonly number[]): Map<number, Fault[]> {
  const { grammar, dialect, text } = source;
  const tests = mayHoldTests(grammar, text) ? inlineTests(root, grammar, text).parts : [];
  const found = new Map<number, Fault[]>();
  const visits = new Map<number, number>();
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const firstChanged = (from: number, to: number): number | undefined => {
    const line = lines[countBelow(lines, from + 1)];
    return line !== undefined && line <= to + 1 ? line : undefined;
  };
  const visit = (node: SyntaxNode, depth: number): void => {
    const row = node.startPosition.row;
    if (depth > mostDepth || firstChanged(row, node.endPosition.row) === undefined) return;
    const count = (visits.get(row) ?? 0) + 1;
    visits.set(row, count);
    if (count > mostNodesPerLine || isUnmutated(node, dialect, text)) return;
    const { startIndex, endIndex } = node;
    if (tests.some(({ start, end }) => start <= startIndex && endIndex <= end)) return;
    for (const fault of [...faultsIn(node, source), ...functionFaults(node, source)]) {
      const editRow = countBelow(lineStarts, fault.edit.start + 1) - 1;
      const line = firstChanged(...(fault.rows ?? [editRow, editRow]));
      if (line !== undefined) found.set(line, [...(found.get(line) ?? []), fault]);
    }
    for (const child of childrenOf(node)) visit(child, depth + 1);
  };
  for (const child of childrenOf(root)) visit(child, 0);
  return found;
}

function countBelow(sorted: readonly number[], value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? Infinity) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
