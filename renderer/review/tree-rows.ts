import type { ChangedFile } from '#shared/api/review.ts';

export type TreeRow =
  | { kind: 'group'; label: string }
  | { kind: 'folder'; label: string; depth: number; key: string; closed: boolean }
  | { kind: 'file'; label: string; depth: number; file: ChangedFile };

const groupOf = ({ risks, generated }: ChangedFile): string =>
  risks.length > 0 ? 'Look first' : generated ? 'Generated' : 'Changes';

/** The files, in their order, as the lines of a tree. Risky ones stay flat, since they are ordered by risk. */
export function treeRows(files: ChangedFile[], closed: ReadonlySet<string>): TreeRow[] {
  const rows: TreeRow[] = [];
  let group = '';
  let open: string[] = [];
  for (const file of files) {
    if (groupOf(file) !== group) {
      group = groupOf(file);
      open = [];
      rows.push({ kind: 'group', label: group });
    }
    const parts = file.risks.length > 0 ? [file.path] : file.path.split('/');
    const label = parts.pop() ?? '';
    let hidden = false;
    let shared = true;
    for (const [depth, part] of parts.entries()) {
      const key = `${group}/${parts.slice(0, depth + 1).join('/')}`;
      shared &&= open[depth] === part;
      if (!shared && !hidden) rows.push({ kind: 'folder', label: part, depth, key, closed: closed.has(key) });
      hidden ||= closed.has(key);
    }
    open = parts;
    if (!hidden) rows.push({ kind: 'file', label, depth: parts.length, file });
  }
  return rows;
}
