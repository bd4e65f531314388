import { constants, copyFileSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError, messageOf } from '#shared/errors.ts';
import { namesIn } from '../files/folders.ts';
import { gitPaths } from './checkout.ts';
import { git } from './git.ts';

/** The remote from which a partial clone gets the objects that it lacks. Null for a whole clone. */
export async function promisorOf(repo: string): Promise<string | null> {
  const keys = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`;
  const { text } = await git(repo, ['config', '--get-regexp', keys], { expect: [1] });
  const [, named, older] = /^(?:remote\.(.*)\.promisor true|extensions\.partialclone (.*))$/m.exec(text) ?? [];
  return named ?? older ?? null;
}

/** The objects of a tree or of one commit that are not there. Those below a missing folder cannot be known yet. */
export async function missingObjects(cwd: string, revision: string): Promise<string[]> {
  const { text } = await git(cwd, [
    'rev-list',
    '--objects',
    '--no-object-names',
    '--no-walk',
    '--missing=print',
    revision,
    '--',
  ]);
  return text.split('\n').flatMap((line) => (line.startsWith('?') ? line.slice(1) : []));
}

/** Has the user's repository download objects, by the command that its own git uses for a checkout. */
export async function downloadObjects(repo: string, remote: string, hashes: readonly string[]): Promise<void> {
  const flags = ['--no-tags', '--no-write-fetch-head', '--recurse-submodules=no', '--filter=blob:none', '--stdin'];
  try {
    await git(repo, ['-c', 'fetch.negotiationAlgorithm=noop', 'fetch', ...flags, '--', remote], {
      input: `${hashes.join('\n')}\n`,
    });
  } catch (error) {
    throw new BelayError(
      'environment',
      `${repo} is a partial clone, and a workspace needs files that it has not downloaded. They could not be fetched from "${remote}". Connect to it and try again, or run \`git sparse-checkout disable\` where you can sign in.\n${messageOf(error)}`,
    );
  }
}

/** Downloads what a commit's files need: first any folders, and then the files that those turn out to hold. */
export async function completeCommit(repo: string, remote: string, commit: string): Promise<void> {
  for (let round = 0; round < 3; round++) {
    const missing = await missingObjects(repo, commit);
    if (missing.length === 0) return;
    await downloadObjects(repo, remote, missing);
  }
}

/** Git refuses to serve a fetch from history that has gaps, so a partial clone's objects are copied as files. */
export async function copyObjects(repo: string, gitDir: string): Promise<void> {
  const [from, to] = [join((await gitPaths(repo)).commonDir, 'objects'), join(gitDir, 'objects')];
  for (const folder of namesIn(from).filter((name) => /^(pack|[0-9a-f]{2})$/.test(name))) {
    mkdirSync(join(to, folder), { recursive: true });
    for (const name of namesIn(join(from, folder)).filter((it) => /^([0-9a-f]+|pack-.*\.(pack|idx))$/.test(it))) {
      if (existsSync(join(to, folder, name))) continue;
      copyFileSync(join(from, folder, name), join(gitDir, 'object.new'), constants.COPYFILE_FICLONE);
      renameSync(join(gitDir, 'object.new'), join(to, folder, name));
    }
  }
}
