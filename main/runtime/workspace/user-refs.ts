import { git } from '#main/system/git/git.ts';
import { copyObjects } from '#main/system/git/partial-clone.ts';
import { isAncestor } from '#main/system/git/refs.ts';
import { listCampaigns } from '#main/system/store/campaigns.ts';
import { modeSchema } from '#shared/ledger/rows.ts';
import type { WorkspaceFolders } from './layout.ts';

const heads = 'refs/heads/';
/** Where each of the user's branches was last put, which tells it from one that a person made or moved in the workspace. */
const record = 'refs/mirrored/';
const shared = [heads, 'refs/tags/', 'refs/remotes/'];

/**
 * Makes a workspace's branches, tags and remote branches the user's, since checks such as `nx affected` and builds
 * that call `git describe` name them. A branch with work that is only in the workspace is left alone.
 */
export async function mirrorUserRefs({ repo, gitDir }: WorkspaceFolders, isPartial: boolean): Promise<void> {
  const [theirs, ours] = await Promise.all([listRefs(repo, shared), listRefs(gitDir, [...shared, record])]);
  // A mode's name is the folder of its campaigns' branches, so no branch can have it.
  const campaigns = listCampaigns(repo).campaigns.filter(({ status }) => status !== 'refused');
  const reserved = new Set(
    [...modeSchema.options, ...campaigns.map(({ branch }) => branch)].map((name) => heads + name),
  );
  for (const ref of reserved) theirs.delete(ref);
  const known = new Set(ours.values());
  const unknown = [...new Set(theirs.values())].filter((hash) => !known.has(hash));
  if (isPartial) await copyObjects(repo, gitDir);
  else if (unknown.length > 0) {
    const flags = ['--no-tags', '--no-write-fetch-head', '--update-shallow', '--stdin'];
    await git(gitDir, ['fetch', ...flags, '--', repo], { input: `${unknown.join('\n')}\n` });
  }

  const wanted = new Map(theirs);
  for (const [ref, hash] of theirs) if (ref.startsWith(heads)) wanted.set(record + ref.slice(heads.length), hash);
  for (const [ref, hash] of ours) {
    const tip = theirs.get(ref);
    if (!ref.startsWith(heads) || hash === tip) continue;
    const isCopy = !reserved.has(ref) && ours.get(record + ref.slice(heads.length)) === hash;
    if (isCopy || (tip && (await isAncestor(gitDir, hash, tip)))) continue;
    // Git cannot have both `a` and `a/b`.
    for (const other of theirs.keys())
      if (other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`)) wanted.delete(other);
    wanted.set(ref, hash);
  }
  await change(
    gitDir,
    [...ours.keys()].filter((ref) => !wanted.has(ref)).map((ref) => `delete ${ref}`),
  );
  await change(
    gitDir,
    [...wanted].filter(([ref, hash]) => ours.get(ref) !== hash).map(([ref, hash]) => `update ${ref} ${hash}`),
  );
}

async function listRefs(cwd: string, prefixes: string[]): Promise<Map<string, string>> {
  const { text } = await git(cwd, ['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  return new Map(
    text
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(' ') as [string, string]),
  );
}

async function change(gitDir: string, commands: string[]): Promise<void> {
  // A symbolic ref and its target cannot change in one transaction, so `origin/HEAD` and its like go first.
  const isSymbolic = (command: string): boolean => /\/HEAD( |$)/.test(command);
  for (const some of [commands.filter(isSymbolic), commands.filter((it) => !isSymbolic(it))])
    if (some.length > 0)
      await git(gitDir, ['update-ref', '--no-deref', '--stdin'], { input: `start\n${some.join('\n')}\ncommit\n` });
}
