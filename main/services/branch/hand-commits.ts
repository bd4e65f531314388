import { existsSync } from 'node:fs';
import { campaignRef } from '#main/engine/director/commits.ts';
import { workspaceAt } from '#main/runtime/workspace/layout.ts';
import { readReflog } from '#main/system/git/log.ts';
import { holdsChanges, mergeTreeSince } from '#main/system/git/merge-tree.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { fetchRefs, isAncestor, mergeBase, resolveRef, setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readState } from '#main/system/store/campaigns.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { experimentsInHand } from '#shared/autoresearch/state.ts';
import { BelayError } from '#shared/errors.ts';
import { isClosed } from '#shared/ledger/merges.ts';
import { isActive, type CampaignState } from '#shared/ledger/state.ts';
import { listSome, shortHash } from '#shared/text.ts';
import { describeBranch, type Description } from './describe-branch.ts';
import { fetchBranch, fetchLargeFiles, namedBranch, offerBranch, requireRepository } from './fetch.ts';

// A person can commit on a campaign's branch in two places: their own repository, and the workspace. No sandbox can
// write a ref, so a branch that is not where Belay left it was moved by a person.

interface Move {
  from: string;
  to: string;
}

/** Makes a person's commits part of the campaign, so that the review, the merge and the agent all have them. */
export async function takeHandCommits(ledger: Ledger): Promise<void> {
  const { state, files } = ledger;
  const { repo } = state.start;
  const { own, inWorkspace } = await findMoves(state);
  if (!own && !inWorkspace) return;
  await fetchBranch(state, files);
  if (inWorkspace) {
    const ref = campaignRef(state, `by-hand/${shortHash(inWorkspace.to)}`);
    await fetchRefs(repo, workspaceAt(repo, state.lanes[0].workspace).gitDir, [`+${inWorkspace.to}:${ref}`]);
    await fetchLargeFiles(state, files, [inWorkspace.to]);
  }
  let tip = state.head.commit;
  if (own) tip = await combine(state, tip, own, tip);
  if (inWorkspace) tip = await combine(state, tip, inWorkspace, inWorkspace.to);
  if (tip !== state.head.commit) {
    const branch = await describeBranch(state, tip);
    if (!branch) return;
    await moveBranch(ledger, tip, branch, inWorkspace?.to);
  }
  if (own) await setRef(repo, campaignRef(state, 'offered'), own.to);
  await offerBranch(state);
}

/** Makes `tip`, which people have made and `branch` describes, the campaign's tip. */
export async function moveBranch(
  ledger: Ledger,
  tip: string,
  branch: Description,
  inWorkspace?: string,
): Promise<void> {
  const { state } = ledger;
  requireBetweenSteps(state);
  await setRef(state.start.repo, campaignRef(state, 'branch'), tip);
  ledger.append({ type: 'branch_changed', ...branch, workspace_tip: inWorkspace ?? workspaceTip(state) });
}

/** As `takeHandCommits`, for work that can go on without them. Returns why they were not taken. */
export async function tryHandCommits(ledger: Ledger): Promise<string | null> {
  try {
    await takeHandCommits(ledger);
    return null;
  } catch (error) {
    if (error instanceof BelayError && ['conflict', 'wrong_state'].includes(error.code)) return error.message;
    throw error;
  }
}

/** For a reader: it takes the campaign's lease only when there are commits to take. */
export async function tryHandCommitsIfIdle(files: CampaignFiles): Promise<string | null> {
  const state = readState(files);
  if (isActive(state.status)) return null;
  const { own, inWorkspace } = await findMoves(state);
  if (!own && !inWorkspace) return null;
  using ledger = await Ledger.open(files, 3000);
  return ledger && (await tryHandCommits(ledger));
}

async function findMoves(state: CampaignState): Promise<Record<'own' | 'inWorkspace', Move | null>> {
  if (isClosed(state) || state.status === 'refused') return { own: null, inWorkspace: null };
  await requireRepository(state);
  const [own, inWorkspace] = await Promise.all([moveInRepository(state), moveInWorkspace(state)]);
  return { own, inWorkspace };
}

const isOnBranch = ({ commits }: CampaignState, hash: string | null): boolean =>
  commits.some(({ commit }) => commit === hash);

async function moveInRepository(state: CampaignState): Promise<Move | null> {
  const { repo, branch } = state.start;
  const { local, offered } = await namedBranch(state);
  if (!local || local === offered) return null;
  if (offered) return { from: offered, to: local };
  // Release 0.1.0 did not note where it left the branch, and a person may have fetched it themselves.
  if (isOnBranch(state, local)) return null;
  const logged = (await readReflog(repo, branch)).find(({ commit }) => isOnBranch(state, commit))?.commit;
  const from = logged ?? (await mergeBase(repo, local, state.head.commit));
  return from && isOnBranch(state, from) ? { from, to: local } : null;
}

const workspaceTip = ({ head, lanes: [{ behind }] }: CampaignState): string => behind?.workspaceTip ?? head.commit;

async function moveInWorkspace(state: CampaignState): Promise<Move | null> {
  const { start, lanes } = state;
  const { gitDir } = workspaceAt(start.repo, lanes[0].workspace);
  const to = existsSync(gitDir) ? await resolveRef(gitDir, `refs/heads/${start.branch}`) : null;
  const from = workspaceTip(state);
  const belays = [from, start.base_commit, ...lanes.map(({ open }) => open?.type === 'commit_intended' && open.commit)];
  return to && !belays.includes(to) && !isOnBranch(state, to) ? { from, to } : null;
}

/** The commit that has both `tip` and a person's move. After a conflict, `missing` is the commit for them to merge. */
async function combine(state: CampaignState, tip: string, { from, to }: Move, missing: string): Promise<string> {
  const { repo, branch } = state.start;
  if (tip === from || (await isAncestor(repo, tip, to))) return to;
  if (await isAncestor(repo, to, tip)) return tip;
  if (!(await isAncestor(repo, from, to))) {
    // A merge would bring back the commits that they rewrote.
    if (await holdsChanges(repo, to, from, tip)) return to;
    throw new BelayError(
      'conflict',
      `You have rewritten ${branch}, and it has gained commits elsewhere since. Add them where you rewrote it, with \`git cherry-pick ${shortHash(from)}..${shortHash(tip)}\`.`,
    );
  }
  const { tree, conflicts } = await mergeTreeSince(repo, from, tip, to);
  if (conflicts.length > 0) {
    throw new BelayError(
      'conflict',
      `Your commits on ${branch} conflict with others on it, in ${listSome(conflicts)}. Check it out in ${repo}, and run \`git merge ${shortHash(missing)}\`.`,
    );
  }
  const message = `Merge your commits on ${branch}`;
  return writeCommit(repo, { tree, parents: [tip, to], message, identity: await commitIdentity(repo) });
}

/** These steps hold a tree that was made from the present tip, and would undo the person's commits. */
function requireBetweenSteps(state: CampaignState): void {
  const { start, research, verdicts, lanes } = state;
  const committing = lanes.some(
    ({ open, cursor, result }) => open?.type === 'commit_intended' || (cursor && result?.type === 'committed'),
  );
  const beforeNoise = start.mode === 'autoresearch' && !verdicts.noise && !research.benchmarkOpen;
  const measuring = experimentsInHand(state).some(({ judged }) => judged) || beforeNoise;
  if (committing || measuring || lanes[0].incoming) {
    throw new BelayError(
      'wrong_state',
      `${start.id} stopped in the middle of a step, so your commits on ${start.branch} cannot be taken in yet. Resume it first.`,
    );
  }
}
