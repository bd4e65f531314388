import { readFileSync, rmdirSync, rmSync } from 'node:fs';
import { git, nulSeparated } from './git.ts';
import type { IndexLock } from './index-lock.ts';
import { indexInfo, readBlobs, withIndexOf, type Change, type TreeEdit } from './objects.ts';
import { foldersAbove, obstacleAt, onDisk, statAt } from './user-files.ts';

const isBlob = ({ mode }: TreeEdit): boolean => mode !== '000000' && mode !== '160000';

/**
 * Takes back changes that git may have checked out in part. The files were clean before it began, so one that now
 * holds anything but what git was writing has been edited since, and stays.
 */
export async function rollBack(index: IndexLock, changes: Change[]): Promise<void> {
  const { checkout } = index;
  const side = (name: 'before' | 'after'): TreeEdit[] => changes.map((it) => ({ ...it[name], rawPath: it.rawPath }));
  const [before, after] = [side('before'), side('after')];
  for (const rawPath of await writtenByGit(checkout, after.filter(isBlob))) rmSync(onDisk(checkout, rawPath));
  for (const { rawPath } of after.filter(isBlob)) removeEmptyFolders(checkout, rawPath);
  const missing = before.filter((entry) => isBlob(entry) && obstacleAt(checkout, entry.rawPath) === null);
  if (missing.length > 0)
    await withIndexOf(checkout, null, missing, (env) => git(checkout, ['checkout-index', '--all'], { env }));

  const { stdout } = await index.git(['ls-files', '--stage', '-z']);
  const entries = nulSeparated(stdout.toString('latin1'));
  const [staged, paths] = [new Set(entries), new Set(entries.map((it) => it.slice(it.indexOf('\t') + 1)))];
  const isStaged = ({ mode, hash, rawPath }: TreeEdit): boolean =>
    mode === '000000' ? !paths.has(rawPath) : staged.has(`${mode} ${hash} 0\t${rawPath}`);
  const ours = new Set(after.filter(isStaged).map(({ rawPath }) => rawPath));
  const input = indexInfo(before.filter(({ rawPath }) => ours.has(rawPath)));
  if (ours.size > 0) await index.git(['update-index', '--replace', '-z', '--index-info'], { input });
}

/** The entries whose file is on disk in full, or as far as git had got with it. */
async function writtenByGit(checkout: string, entries: TreeEdit[]): Promise<string[]> {
  const present = entries.filter(({ rawPath }) => statAt(checkout, rawPath)?.isDirectory() === false);
  if (present.length === 0) return [];
  const { stdout } = await withIndexOf(checkout, null, present, async (env) => {
    await git(checkout, ['update-index', '-q', '--refresh'], { env, expect: [1] });
    return git(checkout, ['diff-files', '--name-only', '-z'], { env });
  });
  const differing = new Set(nulSeparated(stdout.toString('latin1')));
  const doubtful = present.filter(({ rawPath }) => differing.has(rawPath) && statAt(checkout, rawPath)?.isFile());
  const blobs = await readBlobs(
    checkout,
    doubtful.map(({ hash }) => hash),
  );
  const begun = doubtful.filter(({ rawPath }, at) => {
    const bytes = readFileSync(onDisk(checkout, rawPath));
    return blobs[at]?.subarray(0, bytes.length).equals(bytes);
  });
  return [...present.filter(({ rawPath }) => !differing.has(rawPath)), ...begun].map(({ rawPath }) => rawPath);
}

function removeEmptyFolders(checkout: string, rawPath: string): void {
  for (const folder of foldersAbove(rawPath).toReversed()) {
    try {
      rmdirSync(onDisk(checkout, folder));
    } catch {
      // It holds something, or was never made.
    }
  }
}
