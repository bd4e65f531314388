import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { shortHash } from '#shared/text.ts';
import { isInside } from '../platform/folders.ts';
import { gitPaths } from './checkout.ts';
import { git, nulSeparated } from './git.ts';
import { fetchRefs, resolveRef } from './refs.ts';

export interface Submodule {
  /** From the top of the work tree, however deeply it is nested. */
  path: string;
  /** The pinned commit's files, and the user's copy that has them. Null if the user has left it empty too. */
  filling: { tree: string; source: string } | null;
}

/** Path to name, as the tree's `.gitmodules` has them. */
export async function submoduleNames(cwd: string, tree: string): Promise<Map<string, string>> {
  const args = [
    'config',
    '-z',
    '--no-includes',
    `--blob=${tree}:.gitmodules`,
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ];
  const { text } = await git(cwd, args, { expect: [1, 128] });
  return new Map(
    nulSeparated(text).map((entry) => {
      const [key = '', path = ''] = entry.split('\n');
      return [path, key.slice('submodule.'.length, -'.path'.length)];
    }),
  );
}

/**
 * Every submodule of `tree`, parents first, with its files fetched into `gitDir` from the user's own copy. The URLs in
 * `.gitmodules` are never used: the pinned commit may not be there, and an agent can edit them.
 */
export async function fetchSubmodules(gitDir: string, tree: string, checkout: string): Promise<Submodule[]> {
  const { text } = await git(gitDir, ['ls-tree', '-r', '-d', '-z', '--full-tree', tree]);
  const pins = nulSeparated(text).flatMap((entry) => {
    const [, commit, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
    return commit && path ? { commit, path } : [];
  });
  if (pins.length === 0) return [];
  const [names, { commonDir }] = await Promise.all([submoduleNames(gitDir, tree), gitPaths(checkout)]);
  const found: Submodule[] = [];
  for (const { path, commit } of pins) {
    // A linked worktree often has none of its own, and another branch's may be left only under `modules`.
    const checkouts = [checkout, dirname(commonDir)].map((top) => join(top, path));
    const kept = join(commonDir, 'modules', names.get(path) ?? path);
    const copies = [
      ...checkouts.filter((folder) => existsSync(join(folder, '.git'))),
      ...(isInside(join(commonDir, 'modules'), kept) && existsSync(join(kept, 'HEAD')) ? [kept] : []),
    ];
    const filling = await fetchPinned(gitDir, commit, copies);
    if (!filling && existsSync(join(checkout, path, '.git'))) {
      throw new BelayError(
        'environment',
        `The submodule ${join(checkout, path)} does not have the commit that is pinned, ${shortHash(commit)}. Run \`git submodule update --init --recursive\`, then try again.`,
      );
    }
    const nested = filling ? await fetchSubmodules(gitDir, filling.tree, filling.source) : [];
    found.push({ path, filling }, ...nested.map((it) => ({ ...it, path: `${path}/${it.path}` })));
  }
  return found;
}

/** Only the tree is fetched, so neither a long history nor a shallow one matters. */
async function fetchPinned(gitDir: string, commit: string, copies: string[]): Promise<Submodule['filling']> {
  for (const source of copies) {
    const tree = await resolveRef(source, `${commit}^{tree}`).catch(() => null);
    if (!tree) continue;
    const ref = `refs/submodules/${commit}`;
    if ((await resolveRef(gitDir, ref)) !== tree) await fetchRefs(gitDir, source, [`+${tree}:${ref}`]);
    return { tree, source };
  }
  return null;
}
