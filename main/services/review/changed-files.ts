import { git } from '#main/system/git/git.ts';
import { decodePath } from '#main/system/git/objects.ts';
import type { ChangedFile } from '#shared/api/review.ts';

type File = Omit<ChangedFile, 'risks' | 'generated'>;

const statuses: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** The files that differ between two commits, or only those at `paths`. Contents are named by hash, whatever the file's name. */
export async function changedFiles(cwd: string, from: string, to: string, paths: string[] = []): Promise<File[]> {
  const files = await diff(cwd, ['--numstat', from, to, '--', ...paths.map((path) => `:(literal)${path}`)]);
  const sides = files.flatMap(({ before, after }) => [before, after]).filter((it) => it !== null);
  if (sides.length === 0) return files;
  const input = `${sides.map(({ hash }) => hash).join('\n')}\n`;
  const sizes = await git(cwd, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], { input });
  sizes.text.split('\n').forEach((size, index) => Object.assign(sides[index] ?? {}, { bytes: Number(size) || 0 }));
  return files;
}

/** As `changedFiles`, but with every count and size left at zero, which spares git from reading the files. */
export function changedPaths(cwd: string, from: string, to: string): Promise<File[]> {
  return diff(cwd, [from, to]);
}

async function diff(cwd: string, args: string[]): Promise<File[]> {
  const flags = ['-r', '-z', '--raw', '--find-renames', '--no-ext-diff', '--no-textconv'];
  const fields = (await git(cwd, ['diff-tree', ...flags, ...args])).stdout.toString('latin1').split('\0');
  let at = 0;
  const take = (): string => fields[at++] ?? '';
  const side = (mode: string, hash: string): File['before'] => (/^0+$/.test(mode) ? null : { mode, hash, bytes: 0 });
  const files: File[] = [];
  while (fields[at]?.startsWith(':')) {
    const [oldMode = '', newMode = '', oldHash = '', newHash = '', [letter = ''] = ''] = take().slice(1).split(' ');
    const oldPath = decodePath(take());
    files.push({
      path: letter === 'R' ? decodePath(take()) : oldPath,
      oldPath,
      status: statuses[letter] ?? 'modified',
      before: side(oldMode, oldHash),
      after: side(newMode, newHash),
      added: 0,
      removed: 0,
      binary: false,
    });
  }
  for (const file of files) {
    const [added, removed] = take().split('\t');
    if (file.status === 'renamed') at += 2;
    Object.assign(file, { added: Number(added) || 0, removed: Number(removed) || 0, binary: added === '-' });
  }
  return files;
}
