import { rmSync } from 'node:fs';
import { campaignRef } from '#main/engine/director/commits.ts';
import { git } from '#main/system/git/git.ts';
import { requireLargeFiles } from '#main/system/git/lfs.ts';
import { writeCommit, type NewCommit } from '#main/system/git/objects.ts';
import { setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import { projectSpellings } from '#main/system/secrets/granted.ts';
import { redact } from '#main/system/secrets/redact.ts';
import { stoppedFlag, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { advise, byDoor } from '#shared/advice.ts';
import type { MergeRequest } from '#shared/api/review.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { isClosed, landedMerge, statusOfWork } from '#shared/ledger/merges.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { baseOf, isActive, isUnfinished, type CampaignState } from '#shared/ledger/state.ts';
import { requireApprovals } from '#shared/policy/project-gates.ts';
import { hasPassed, tipThrough } from '#shared/policy/review.ts';
import { lastLines, listSome, shortHash } from '#shared/text.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import { defaultMergeMessage } from '#shared/wording/review.ts';
import { fetchBranch, fetchLargeFiles, requireRepository } from '../branch/fetch.ts';
import { takeHandCommits } from '../branch/hand-commits.ts';
import { findBase } from '../branch/target.ts';
import { openIdle } from '../runner/control.ts';
import { namingFullDisk } from './full-disk.ts';
import { landSafely } from './land-safely.ts';
import { requireSafeToLand, type Landing } from './landing.ts';
import { computeMerge, planTicks, type MergeResult } from './merge-result.ts';
import { tipToLand } from './own-commits.ts';
import { planBackup, reconcileMerge } from './reconcile.ts';
import { keepUncommitted } from './uncommitted.ts';

export interface MergeObserver {
  signal: AbortSignal;
  onRow?: (row: Row) => void;
}

const mostRestarts = 5;
const signerMinutes = 2;

/** Computes the merge away from the checkout, judges exactly that tree, and fast-forwards the base to it. */
export async function mergeCampaign(
  files: CampaignFiles,
  request: Omit<MergeRequest, 'id'>,
  observer: MergeObserver,
): Promise<void> {
  using ledger = await openIdle(files);
  ledger.onRow = observer.onRow ?? ledger.onRow;
  await namingFullDisk(ledger, () => merge(ledger, request, observer.signal));
}

async function merge(ledger: Ledger, request: Omit<MergeRequest, 'id'>, signal: AbortSignal): Promise<void> {
  const { state, files } = ledger;
  await reconcileMerge(ledger);
  await takeHandCommits(ledger);
  const tip = tipThrough(state, request.through);
  requireMergeable(state, request);
  if (!request.override) requireApprovals(state);
  await fetchBranch(state, files);
  // After the merge, another campaign may reuse the workspace.
  if (isUnfinished(state.status)) await keepUncommitted(state, files);
  for (let restarts = 0; restarts < mostRestarts; restarts++) {
    if (await attempt(ledger, await computeMerge(state, tip, request.into), request, signal)) {
      rmSync(stoppedFlag(state.start.repo, state.start.name), { force: true });
      return;
    }
  }
  throw new BelayError(
    'checkout_busy',
    `${request.into ?? baseOf(state)} kept moving while the gates ran. Merge again when it is still.`,
  );
}

function requireMergeable(state: CampaignState, { through, override, shown }: Omit<MergeRequest, 'id'>): void {
  const { start, head, commits } = state;
  const { status } = isClosed(state) ? state : statusOfWork(state);
  // The lease is ours, so a ledger that says `running` has lost its runner.
  const unfinished = isUnfinished(status);
  const words = statusWords[isActive(status) ? 'interrupted' : status].toLowerCase();
  if (status !== 'ready' && !unfinished)
    throw new BelayError('wrong_state', `${start.id} cannot be merged, because its status is "${words}".`);
  if (commits.length === 0)
    throw new BelayError('not_green', `${start.branch} has no commits, so there is nothing to merge.`);
  if (shown && shown !== head.commit)
    throw new BelayError(
      'wrong_state',
      `${start.branch} has changed since you were shown it. Look at it again, then merge.`,
    );
  if (unfinished && through === undefined && !override) {
    throw new BelayError(
      'not_green',
      advise`${start.id} did not finish (${words}). Merge its finished tasks${byDoor(' with --through TASK', '')}, or all of it with ${byDoor('--override "why"', 'a reason')}.`,
    );
  }
}

async function attempt(
  ledger: Ledger,
  result: MergeResult,
  request: Omit<MergeRequest, 'id'>,
  signal: AbortSignal,
): Promise<boolean> {
  const { state, files } = ledger;
  const { repo, branch } = state.start;
  const { tree, conflicts, into: base, baseCommit, tip, plan, leftOut } = result;
  if (conflicts.length > 0) {
    // `git merge` would bring back what the base has dropped.
    const byHand =
      leftOut.length > 0 ? `git rebase --onto ${base} ${shortHash(state.baseCommit)} ${branch}` : `git merge ${branch}`;
    throw new BelayError(
      'conflict',
      `${branch} conflicts with ${base} in ${listSome(conflicts)}. Nothing has been changed. Resolve it in the review, or by hand with \`${byHand}\`.`,
    );
  }
  const move = { repo, branch: base, from: baseCommit, plan };
  await fetchLargeFiles(state, files, [tip]);
  await requireLargeFiles(repo, baseCommit, tree);
  await requireSafeToLand({ ...move, to: tree });
  const incoming = request.squash ? [] : [await tipToLand(state, result)];
  if (incoming.includes(baseCommit)) throw new BelayError('wrong_state', `${base} already holds this work.`);
  const draft = {
    tree,
    parents: [baseCommit, ...incoming],
    message: redact(
      request.message || defaultMergeMessage(state, tip, request.squash ?? false),
      projectSpellings(state.start.repo),
    ),
    identity: await commitIdentity(repo),
  };
  const unsigned = await writeCommit(repo, draft);
  if (!hasPassed(state, tree)) {
    const { judgeInSandbox } = await import('./merge-gate.ts');
    const { verdict, reason, run } = await judgeInSandbox(ledger, unsigned, signal);
    if (verdict !== 'pass' && !request.override) {
      throw new BelayError(
        'not_green',
        advise`The merged result is not green. ${reason} Nothing has been changed.${byDoor(' To merge it anyway, give a reason with --override.', '')}\n${lastLines(run?.tail ?? '', 30)}`,
      );
    }
  }
  const commit = (await wantsSigning(repo)) ? await signed(repo, draft, signal) : unsigned;
  signal.throwIfAborted();
  // A ref keeps the merge commit through a rebase or an undo, so its changes can still be looked for in the base.
  await setRef(repo, campaignRef(state, 'merge'), commit);
  const method = request.squash ? 'squash' : 'no-ff';
  ledger.append({
    type: 'merge_intended',
    commit,
    base_commit: baseCommit,
    tip,
    method,
    through: request.through ?? null,
    override: request.override ?? null,
    into: base === state.start.base ? undefined : base,
  });
  return landAndRecord(ledger, { ...move, to: commit, direction: 'merge', planBackup: planBackup(ledger) });
}

/** Git decides whether the merge happened: the lander process may have been killed after it moved the branch. */
async function landAndRecord(ledger: Ledger, landing: Landing): Promise<boolean> {
  const [result] = await Promise.allSettled([landSafely(landing)]);
  await reconcileMerge(ledger);
  if (result.status === 'fulfilled') return result.value;
  const landed = landedMerge(ledger.state)?.commit;
  if (landing.direction === 'merge' ? landed === landing.to : landed !== landing.from) return true;
  throw result.reason;
}

async function wantsSigning(repo: string): Promise<boolean> {
  return (await git(repo, ['config', '--type=bool', '--default=false', '--get', 'commit.gpgSign'])).text === 'true';
}

async function signed(repo: string, draft: NewCommit, stop: AbortSignal): Promise<string> {
  // A signer may ask for a passphrase, but must not hang the merge for ever.
  const timeout = AbortSignal.timeout(signerMinutes * 60_000);
  try {
    return await writeCommit(repo, { ...draft, sign: true, signal: AbortSignal.any([stop, timeout]) });
  } catch (error) {
    const cause = timeout.aborted ? `It gave no answer in ${signerMinutes} minutes.` : messageOf(error);
    throw new BelayError(
      'signing_failed',
      `The merge commit could not be signed, so nothing was merged. Unlock or mend your signer, then merge again.\n${cause}`,
    );
  }
}

/** Takes the merge back, as long as the base has not moved on. */
export async function undoMerge(files: CampaignFiles): Promise<void> {
  using ledger = await openIdle(files);
  await requireRepository(ledger.state);
  await namingFullDisk(ledger, () => undo(ledger));
}

async function undo(ledger: Ledger): Promise<void> {
  await reconcileMerge(ledger);
  const { state } = ledger;
  const { start } = state;
  if (!state.merge?.done) throw new BelayError('wrong_state', `${start.id} has no merge of Belay’s to undo.`);
  const branch = (await findBase(state))?.branch;
  if (!branch) throw new BelayError('unknown_base', `${baseOf(state)}, which it was merged into, no longer exists.`);
  const { commit, base_commit, tip, method } = state.merge.intent;
  const move = {
    repo: start.repo,
    branch,
    from: commit,
    to: base_commit,
    plan: planTicks(ledger.state, tip),
  };
  const undone = await landAndRecord(ledger, { ...move, direction: 'undo', planBackup: planBackup(ledger) });
  if (!undone)
    throw new BelayError(
      'wrong_state',
      `${branch} has moved on since the merge. Use \`git revert ${method === 'squash' ? '' : '-m 1 '}${commit}\` instead.`,
    );
}
