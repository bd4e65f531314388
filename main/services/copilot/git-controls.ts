import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { namesIn } from '#main/system/files/folders.ts';
import { git, nulSeparated } from '#main/system/git/git.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { expandPath } from '#main/system/settings/load.ts';

export interface GitControls {
  gitDir: string;
  /** In a linked work tree, the main one's git directory. */
  commonDir: string;
  /** What lies in the checkout, and would make the user's own git run a program. */
  inCheckout: string[];
}

/** The user's `core.hooksPath`, which lies under the one that Belay gives each of its own git commands. */
async function hooksSetting(repo: string): Promise<string | undefined> {
  const { text } = await git(repo, ['config', '--null', '--type=path', '--get-all', 'core.hooksPath']);
  return nulSeparated(text).at(-2);
}

async function includedSettings(repo: string): Promise<string[]> {
  const args = ['config', '--show-origin', '--null', '--get-regexp', String.raw`^include(if\..*)?\.path$`];
  const { text } = await git(repo, args, { expect: [1] });
  return [...text.matchAll(/file:([^\0]*)\0[^\0\n]*\n([^\0]*)/g)].map(([, from = '', path = '']) =>
    expandPath(path, dirname(resolve(repo, from))),
  );
}

/** Those of the checkout's submodules too. One that is named and missing is made, empty, since only what exists can be protected. */
export async function findGitControls(repo: string): Promise<GitControls> {
  const [{ text: places }, { text: index }, included, setting] = await Promise.all([
    git(repo, ['rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir']),
    git(repo, ['ls-files', '--stage', '-z']),
    includedSettings(repo),
    hooksSetting(repo),
  ]);
  const [gitDir = '', commonDir = ''] = places.split('\n');
  const named = setting ? resolve(repo, setting) : join(commonDir, 'hooks');
  const hooks = existsSync(named) ? realpathSync(named) : named;
  const dotGit = join(repo, '.git');
  const isExposed = (path: string): boolean => path !== repo && isInside(repo, path) && !isInside(dotGit, path);
  // Husky's hooks run the scripts in the folder above them.
  const folders = [basename(hooks) === '_' ? dirname(hooks) : hooks].filter(isExposed);
  const files = included.filter(isExposed);
  for (const folder of [...folders, ...files.map((file) => dirname(file))]) mkdirSync(folder, { recursive: true });
  for (const file of files) if (!existsSync(file)) writeFileSync(file, '', { flag: 'wx' });
  // A hook is often a link to a script of the project's.
  const linked = namesIn(hooks)
    .map((name) => join(hooks, name))
    .filter(existsSync)
    .map((path) => realpathSync(path));
  const submodules = [...index.matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g)].map(([, path = '']) => join(repo, path));
  const nested = await Promise.all(
    submodules.map(async (path) =>
      existsSync(join(path, '.git')) ? (await findGitControls(path)).inCheckout : [path],
    ),
  );
  const all = [dotGit, ...[gitDir, commonDir, ...linked].filter(isExposed), ...folders, ...files, ...nested.flat()];
  return { gitDir, commonDir, inCheckout: [...new Set(all)] };
}
