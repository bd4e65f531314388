import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateFolder, namesIn } from '#main/system/files/folders.ts';
import { git } from '#main/system/git/git.ts';
import { BelayError } from '#shared/errors.ts';
import { hooks } from './hooks.ts';
import { workingFolders, type WorkspaceFolders } from './layout.ts';
import { writeConfigForSetup } from './setup-git.ts';

export function isCloned(workspace: WorkspaceFolders): boolean {
  return existsSync(workspace.ready) && existsSync(workspace.gitDir);
}

/** Clones the workspace if need be, and refreshes its templates. It never removes a branch. Needs the lease. */
export async function ensureClone(workspace: WorkspaceFolders): Promise<void> {
  const { tree, gitDir, index } = workspace;
  if (!isCloned(workspace)) await clone(workspace);
  for (const folder of workingFolders(workspace)) makePrivateFolder(folder);
  for (const folder of ['hooks', 'info', 'lfs']) mkdirSync(join(gitDir, folder), { recursive: true });
  for (const [name, script] of Object.entries(hooks)) {
    rmSync(join(gitDir, 'hooks', name), { force: true });
    writeFileSync(join(gitDir, 'hooks', name), script, { mode: 0o755 });
  }
  writeConfigForSetup(workspace);
  // The pointer is read-only in every sandbox, so it is missing only if the user deleted the work tree.
  if (!existsSync(join(tree, '.git'))) writeFileSync(join(tree, '.git'), `gitdir: ${gitDir}\n`, { flag: 'wx' });
  // With the lease in hand, any lock was left by a runner that died.
  const refs = readdirSync(join(gitDir, 'refs'), { recursive: true, encoding: 'utf8' }).map((ref) => join('refs', ref));
  const locks = [...namesIn(gitDir), ...refs].filter((path) => path.endsWith('.lock'));
  for (const lock of [join(index, 'index.lock'), ...locks.map((path) => join(gitDir, path))])
    rmSync(lock, { force: true });
  writeFileSync(workspace.ready, '');
}

async function clone({ repo, tree, gitDir }: WorkspaceFolders): Promise<void> {
  if (namesIn(tree).some((name) => name !== '.git')) {
    throw new BelayError(
      'environment',
      `${tree} holds files, but is not one of Belay's workspaces. Move it away, then try again.`,
    );
  }
  for (const path of [tree, gitDir]) rmSync(path, { recursive: true, force: true });
  // Hard links would let a sandbox that writes objects reach the user's own.
  const flags = ['--no-checkout', '--no-hardlinks', '--dissociate', '--origin=origin', `--separate-git-dir=${gitDir}`];
  const config = [
    `--config=core.hooksPath=${join(gitDir, 'hooks')}`,
    '--config=gc.auto=0',
    '--config=core.autocrlf=false',
  ];
  // Belay writes HEAD and some refs as files, whatever the user's git prefers.
  const env = { GIT_DEFAULT_REF_FORMAT: 'files' };
  await git(dirname(gitDir), ['clone', ...flags, ...config, '--', repo, tree], { env });
}
