import { rmSync } from 'node:fs';
import type { MergeRequest } from '#shared/api/review.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { isResumable, type CampaignState } from '#shared/ledger/state.ts';
import { defaultMergeMessage, hasPassed } from '#shared/review.ts';
import { lastLines, listSome } from '#shared/text.ts';
import { statusWords } from '#shared/wording.ts';
import { git } from '../git/git.ts';
import { writeCommit } from '../git/objects.ts';
import { commitIdentity } from '../git/repository.ts';
import { openIdle } from '../runner/control.ts';
import type { Ledger } from '../store/ledger.ts';
import { stoppedFlag, type CampaignFiles } from '../store/paths.ts';
import { fetchBranch } from './fetch.ts';
import { landSafely } from './land-safely.ts';
import { requireRoomToLand } from './landing.ts';
import { computeMerge, planTicks, tipThrough, type MergeResult } from './merge-result.ts';
import { planBackup, reconcileMerge } from './reconcile.ts';

export interface MergeObserver {
  signal: AbortSignal;
  onRow?: (row: Row) => void;
}

const mostRestarts = 5;

/** Computes the merge away from the checkout, judges exactly that tree, and fast-forwards the base to it. */
export async function mergeCampaign(
  files: CampaignFiles,
  request: Omit<MergeRequest, 'id'>,
  observer: MergeObserver,
): Promise<void> {
  using ledger = await openIdle(files);
  ledger.onRow = observer.onRow ?? ledger.onRow;
  await reconcileMerge(ledger);
  const { state } = ledger;
  const tip = tipThrough(state, request.through);
  requireMergeable(state, request);
  await fetchBranch(state, files);
  for (let restarts = 0; restarts < mostRestarts; restarts++) {
    if (await attempt(ledger, await computeMerge(state, tip), request, observer.signal)) {
      rmSync(stoppedFlag(state.start.repo, state.start.name), { force: true });
      return;
    }
  }
  throw new BelayError(
    'checkout_busy',
    `${state.start.base} kept moving while the gates ran. Merge again when it is still.`,
  );
}

function requireMergeable(
  { status, start, commits }: CampaignState,
  { through, override }: Omit<MergeRequest, 'id'>,
): void {
  // The lease is ours, so a ledger that says `running` has lost its runner.
  const unfinished = status === 'running' || isResumable(status);
  const words = statusWords[status === 'running' ? 'interrupted' : status].toLowerCase();
  if (status !== 'ready' && !unfinished)
    throw new BelayError('wrong_state', `${start.id} cannot be merged, because its status is "${words}".`);
  if (commits.length === 0)
    throw new BelayError('not_green', `${start.branch} has no commits, so there is nothing to merge.`);
  if (unfinished && through === undefined && !override) {
    throw new BelayError(
      'not_green',
      `${start.id} did not finish (${words}). Merge its finished tasks with --through TASK, or all of it with --override "why".`,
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
  const { repo, base, branch } = state.start;
  const { tree, conflicts, baseCommit, tip, plan } = result;
  if (conflicts.length > 0) {
    throw new BelayError(
      'conflict',
      `${branch} conflicts with ${base} in ${listSome(conflicts)}. Nothing has been changed. Resolve it in the review, or by hand with \`git merge ${branch}\`.`,
    );
  }
  const move = { repo, branch: base, from: baseCommit, plan };
  await requireRoomToLand({ ...move, to: tree });
  const draft = {
    tree,
    parents: request.squash ? [baseCommit] : [baseCommit, tip],
    message: request.message || defaultMergeMessage(state, tip, request.squash ?? false),
    identity: await commitIdentity(repo),
  };
  const unsigned = await writeCommit(repo, draft);
  if (!hasPassed(state, tree)) {
    const { judgeInSandbox } = await import('./merge-gate.ts');
    const { verdict, reason, run } = await judgeInSandbox(ledger, unsigned, signal);
    if (verdict !== 'pass' && !request.override) {
      throw new BelayError(
        'not_green',
        `The merged result is not green. ${reason} Nothing has been changed. To merge it anyway, give a reason with --override.\n${lastLines(run?.tail ?? '', 30)}`,
      );
    }
  }
  const commit = (await wantsSigning(repo))
    ? await writeCommit(repo, { ...draft, sign: true }).catch(signingFailed)
    : unsigned;
  signal.throwIfAborted();
  const method = request.squash ? 'squash' : 'no-ff';
  ledger.append({
    type: 'merge_intended',
    commit,
    base_commit: baseCommit,
    tip,
    method,
    through: request.through ?? null,
    override: request.override ?? null,
  });
  try {
    return await landSafely({ ...move, to: commit, direction: 'merge', planBackup: planBackup(files) });
  } finally {
    await reconcileMerge(ledger);
  }
}

async function wantsSigning(repo: string): Promise<boolean> {
  return (await git(repo, ['config', '--type=bool', '--default=false', '--get', 'commit.gpgSign'])).text === 'true';
}

function signingFailed(error: unknown): never {
  throw new BelayError(
    'signing_failed',
    `The merge commit could not be signed, so nothing was merged. Unlock or mend your signer, then merge again.\n${messageOf(error)}`,
  );
}

/** Takes the merge back, as long as the base has not moved on. */
export async function undoMerge(files: CampaignFiles): Promise<void> {
  using ledger = await openIdle(files);
  await reconcileMerge(ledger);
  const { merge, start } = ledger.state;
  if (!merge?.done) throw new BelayError('wrong_state', `${start.id} has no merge of Belay’s to undo.`);
  const { commit, base_commit, tip } = merge.intent;
  const move = {
    repo: start.repo,
    branch: start.base,
    from: commit,
    to: base_commit,
    plan: planTicks(ledger.state, tip),
  };
  const undone = await landSafely({ ...move, direction: 'undo', planBackup: planBackup(files) });
  if (!undone)
    throw new BelayError(
      'wrong_state',
      `${start.base} has moved on since the merge. Use \`git revert\` on ${commit} instead.`,
    );
  await reconcileMerge(ledger);
}
