import type { ChangedFile } from '#shared/api/review.ts';
import { git } from '../git/git.ts';
import { decodePath } from '../git/objects.ts';

const statuses: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** The files that differ between two commits. Their contents are named by hash, so odd file names never reach git. */
export async function changedFiles(
  repo: string,
  from: string,
  to: string,
): Promise<Omit<ChangedFile, 'risks' | 'generated'>[]> {
  if (from === to) return [];
  const { stdout } = await git(repo, [
    'diff-tree',
    '-r',
    '-z',
    '--raw',
    '--numstat',
    '--find-renames',
    '--no-ext-diff',
    '--no-textconv',
    from,
    to,
  ]);
  const fields = stdout.toString('latin1').split('\0');
  let at = 0;
  const take = (): string => fields[at++] ?? '';
  const files: Omit<ChangedFile, 'risks' | 'generated'>[] = [];
  while (fields[at]?.startsWith(':')) {
    const [oldMode = '', newMode = '', oldHash = '', newHash = '', [letter = ''] = ''] = take().slice(1).split(' ');
    const oldPath = decodePath(take());
    const side = (mode: string, hash: string): ChangedFile['before'] =>
      /^0+$/.test(mode) ? null : { mode, hash, bytes: 0 };
    const path = letter === 'R' ? decodePath(take()) : oldPath;
    files.push({
      path,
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
  const sides = files.flatMap(({ before, after }) => [before, after]).filter((it) => it !== null);
  if (sides.length === 0) return files;
  const sizes = await git(repo, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], {
    input: `${sides.map(({ hash }) => hash).join('\n')}\n`,
  });
  sizes.text.split('\n').forEach((size, index) => Object.assign(sides[index] ?? {}, { bytes: Number(size) || 0 }));
  return files;
}
