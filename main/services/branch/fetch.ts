import { existsSync } from 'node:fs';
import { quote } from 'shell-quote';
import { campaignRef } from '#main/engine/director/commits.ts';
import { keptLargeFiles } from '#main/runtime/workspace/external-files.ts';
import { workspaceAt } from '#main/runtime/workspace/layout.ts';
import { diskBehind, fullDiskWords } from '#main/system/files/disk-space.ts';
import { checkoutOf, gitPaths } from '#main/system/git/checkout.ts';
import { copyLargeFiles, holdsLargeFiles, largeFilesIn, lfsStoreOf } from '#main/system/git/lfs.ts';
import { fetchRefs, resolveRef, setRef } from '#main/system/git/refs.ts';
import { findRepository } from '#main/system/git/repository.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { advise, byDoor } from '#shared/advice.ts';
import { BelayError } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';

/** Where a campaign's objects can be had from, best first. */
export function sourcesOf({ start, lanes: [{ workspace }] }: CampaignState, files: CampaignFiles): string[] {
  return [workspaceAt(start.repo, workspace).gitDir, files.bundle].filter(existsSync);
}

/** Copies the large files that `tips`, which are in the user's repository already, have added. */
export async function fetchLargeFiles(
  { start, lanes: [{ workspace }] }: CampaignState,
  files: CampaignFiles,
  tips: string[],
): Promise<void> {
  const stores = [workspaceAt(start.repo, workspace).lfs, keptLargeFiles(files)].filter(holdsLargeFiles);
  if (stores.length === 0) return;
  const ids = await largeFilesIn(start.repo, [...tips, `^${start.base_commit}`]);
  await copyLargeFiles(ids, stores, await lfsStoreOf(start.repo));
}

const underWay = new Map<string, Promise<void>>();

/** Brings the campaign's commits into the user's repository. No file of the checkout changes. */
export function fetchBranch(state: CampaignState, files: CampaignFiles): Promise<void> {
  // A window asks for the parts of a review all at once.
  const key = `${files.folder} ${state.head.commit}`;
  const fetching = underWay.get(key) ?? fetchOnce(state, files).finally(() => underWay.delete(key));
  underWay.set(key, fetching);
  return fetching;
}

async function fetchOnce(state: CampaignState, files: CampaignFiles): Promise<void> {
  const { start, head, commits } = state;
  const { repo, branch } = start;
  await requireRepository(state);
  const ours = campaignRef(state, 'branch');
  if (commits.length === 0 || (await resolveRef(repo, ours)) === head.commit) return;
  for (const source of sourcesOf(state, files)) {
    // A workspace that was deleted and cloned again does not have the branch, and the bundle is next.
    await fetchRefs(repo, source, [`+refs/heads/${branch}:${ours}`]).catch(async (error: unknown) => {
      const disk = diskBehind(error, [(await gitPaths(repo)).commonDir]);
      if (disk) throw new BelayError('environment', `${fullDiskWords(disk)} Free some space, then try again.`);
    });
    if (await resolveRef(repo, head.commit)) break;
  }
  if (!(await resolveRef(repo, head.commit))) {
    throw new BelayError(
      'wrong_state',
      `The commits of ${branch} are gone with the workspace ${state.lanes[0].workspace}. Discard the campaign, and run the track again.`,
    );
  }
  await fetchLargeFiles(state, files, [head.commit]);
  await setRef(repo, ours, head.commit);
  await offerBranch(state);
}

/** Moves the branch in the user's repository to the campaign's tip, unless they have changed it or have it checked out. */
export async function offerBranch(state: CampaignState): Promise<void> {
  const { start, head, commits, status } = state;
  const { repo, branch } = start;
  const { local, offered } = await namedBranch(state);
  const untouched = local === null || (offered ? local === offered : commits.some(({ commit }) => commit === local));
  if (status === 'discarded' || !untouched || (await checkoutOf(repo, branch))) return;
  // A name that git cannot take, as beside a branch called `autodev`, is no reason to fail.
  await setRef(repo, `refs/heads/${branch}`, head.commit, local ?? '').then(
    () => setRef(repo, campaignRef(state, 'offered'), head.commit),
    () => {},
  );
}

/** Where the branch is in the user's repository, and where Belay last left it or found it. */
export async function namedBranch(state: CampaignState): Promise<Record<'local' | 'offered', string | null>> {
  const { repo, branch } = state.start;
  const [local, offered] = await Promise.all([
    resolveRef(repo, `refs/heads/${branch}`),
    resolveRef(repo, campaignRef(state, 'offered')),
  ]);
  return { local, offered };
}

export async function requireRepository({ start: { repo } }: CampaignState): Promise<string> {
  if (existsSync(repo)) return findRepository(repo);
  const remedy = byDoor(
    `run Belay in its new place. If its campaigns are not found there, run \`belay relocate ${quote([repo])}\` in it.`,
    'open it from its new place.',
    { to: 'folder' },
  );
  throw new BelayError('not_a_repository', advise`${repo} is gone. If you have moved it, ${remedy}`);
}

/** A place to read the campaign's commits from. Its workspace serves until the fetch, which can be slow, is done. */
export async function readableAt(state: CampaignState, files: CampaignFiles): Promise<string> {
  const { repo } = state.start;
  if ((await resolveRef(await requireRepository(state), campaignRef(state, 'branch'))) === state.head.commit)
    return repo;
  const { gitDir } = workspaceAt(repo, state.lanes[0].workspace);
  if (existsSync(gitDir) && (await resolveRef(gitDir, state.head.commit))) return gitDir;
  await fetchBranch(state, files);
  return repo;
}
