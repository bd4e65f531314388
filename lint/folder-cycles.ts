import type { Import } from './imports.ts';

/**
 * The two folders that an import connects, taken where its paths part: `a/b/c/x.ts` to `a/d/y.ts` connects `a/b` to
 * `a/d`. So a folder answers for its subfolders. A file that lies directly in `a` counts as `a`.
 */
function foldersOf({ from, to }: Import): [string, string] | null {
  const source = from.split('/').slice(0, -1);
  const target = to.split('/').slice(0, -1);
  if (source.join('/') === target.join('/')) return null;
  let shared = 0;
  while (source[shared] === target[shared]) shared++;
  return [source.slice(0, shared + 1).join('/'), target.slice(0, shared + 1).join('/')];
}

/** Cycles between folders, each as one import for every step. Empty only if there is none. */
export function folderCycles(imports: Import[]): Import[][] {
  const graph = new Map<string, Map<string, Import>>();
  for (const each of imports) {
    const [source, target] = foldersOf(each) ?? [];
    if (source && target) graph.set(source, (graph.get(source) ?? new Map<string, Import>()).set(target, each));
  }

  const cycles: Import[][] = [];
  const visited = new Set<string>();
  const visit = (folder: string, path: { folder: string; leftBy: Import }[]): void => {
    const start = path.findIndex((step) => step.folder === folder);
    if (start !== -1) cycles.push(path.slice(start).map(({ leftBy }) => leftBy));
    if (visited.has(folder)) return;
    visited.add(folder);
    for (const [next, leftBy] of graph.get(folder) ?? []) visit(next, [...path, { folder, leftBy }]);
  };
  for (const folder of graph.keys()) visit(folder, []);
  return cycles;
}
