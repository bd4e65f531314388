import type { SyntaxNode } from './parse.ts';

export interface Edit {
  start: number;
  end: number;
  insert: string;
}

export const replacing = (node: SyntaxNode, insert: string): Edit => ({
  start: node.startIndex,
  end: node.endIndex,
  insert,
});

export const inserting = (at: number, insert: string): Edit => ({ start: at, end: at, insert });

/** An edit that starts inside an earlier one is left out. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let done = 0;
  for (const { start, end, insert } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < done) continue;
    result += text.slice(done, start) + insert;
    done = end;
  }
  return result + text.slice(done);
}

export const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** The indentation of what starts at `at`. Null if something else comes before it on its line. */
export function indentAt(text: string, at: number): string | null {
  const before = text.slice(text.lastIndexOf('\n', at - 1) + 1, at).replace('\uFEFF', '');
  return before.trim() === '' ? before : null;
}
