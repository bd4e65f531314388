import { quote } from 'shell-quote';
import { readReflog } from '#main/system/git/log.ts';
import { listBranches, resolveRef } from '#main/system/git/refs.ts';
import type { Base } from '#main/system/git/repository.ts';
import { advise, byDoor } from '#shared/advice.ts';
import type { MergeTargets } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { landedMerge } from '#shared/ledger/merges.ts';
import { baseOf, type CampaignState } from '#shared/ledger/state.ts';

// The branch that a campaign merges into.

const mostBranchesSearched = 200;

/** The campaign's base, under the name that it has now. Null if it is gone. */
export async function findBase(state: CampaignState): Promise<Base | null> {
  const { repo } = state.start;
  const name = baseOf(state);
  const commit = await resolveRef(repo, `refs/heads/${name}`);
  if (commit) return { branch: name, commit };
  // A branch's reflog goes with it, and tells of each name that it has had.
  for (const branch of (await otherBranches(state)).slice(0, mostBranchesSearched)) {
    const log = await readReflog(repo, branch);
    const renamed = log.some(({ why }) => why.startsWith(`Branch: renamed refs/heads/${name} to `));
    const tip = renamed && (await resolveRef(repo, `refs/heads/${branch}`));
    if (tip) return { branch, commit: tip };
  }
  return null;
}

async function otherBranches({ start }: CampaignState): Promise<string[]> {
  return (await listBranches(start.repo)).filter((branch) => branch && branch !== start.branch);
}

export async function mergeTargets(state: CampaignState): Promise<MergeTargets> {
  const [branches, base] = await Promise.all([otherBranches(state), findBase(state)]);
  return { branches, base: base?.branch ?? null };
}

/** The branch that was asked for, or else the base. A renamed base is suggested, and never taken unasked. */
export async function resolveTarget(state: CampaignState, into?: string): Promise<Base> {
  const { id, repo, branch: own } = state.start;
  const base = landedMerge(state)?.into ?? state.start.base;
  if (into === own) {
    const remedy = byDoor('Give --into another one.', 'Choose another under Into.');
    throw new BelayError('usage', advise`${own} is the campaign’s own branch. ${remedy}`);
  }
  // Looked up by name, since git would also resolve `main~1`.
  const known = into === undefined || (await otherBranches(state)).includes(into);
  const branch = into ?? base;
  const commit = known && (await resolveRef(repo, `refs/heads/${branch}`));
  if (commit) return { branch, commit };
  if (into !== undefined)
    throw new BelayError(
      'unknown_base',
      advise`${repo} has no branch "${into}". ${byDoor('`git branch` lists the ones that --into takes.', 'Choose another under Into.')}`,
    );
  const renamed = (await findBase(state))?.branch;
  const command = `\`belay merge ${id} --into ${renamed ? quote([renamed]) : 'BRANCH'}\``;
  throw new BelayError(
    'unknown_base',
    renamed
      ? advise`${base}, which this campaign started from, is now called ${renamed}. ${byDoor(`Merge with ${command}.`, 'Choose that under Into.')}`
      : advise`${base}, which this campaign started from, no longer exists. Name another branch ${byDoor(`with ${command}`, 'under Into')}.`,
  );
}
