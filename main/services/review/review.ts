import { join } from 'node:path';
import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import { cardMatcher } from '#main/runtime/memory/folder.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readState } from '#main/system/store/campaigns.ts';
import type { Attention, ChangedFile, MergePreview, Review } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { isClosed, landedMerge, leftToMerge, unmergedCommits } from '#shared/ledger/merges.ts';
import { baseOf, type CampaignState } from '#shared/ledger/state.ts';
import { summarize } from '#shared/ledger/summary.ts';
import { receiptsWithArtifacts } from '#shared/policy/artifacts.ts';
import { needsAPerson } from '#shared/policy/attention.ts';
import {
  gateReceipts,
  hasPassed,
  mergeFailure,
  movedYardsticks,
  reviewedTasks,
  tipThrough,
} from '#shared/policy/review.ts';
import { withSecrets } from '#shared/policy/risks.ts';
import { placeOf } from '#shared/wording/evidence.ts';
import { fetchBranch } from '../branch/fetch.ts';
import { tryHandCommitsIfIdle } from '../branch/hand-commits.ts';
import { resolveTarget } from '../branch/target.ts';
import { requireSafeToLand } from '../delivery/landing.ts';
import { computeMerge } from '../delivery/merge-result.ts';
import { reconcileIfIdle } from '../delivery/reconcile.ts';
import { changedFiles, changedPaths } from './changed-files.ts';
import { diffStart } from './diff-start.ts';
import { followLines } from './follow-lines.ts';
import { rankFiles, type RiskContext } from './risks.ts';
import { findSecrets, pathsWithSecrets, secretsInHistory } from './secrets.ts';

/** Fetches the branch, and sums up what was proved, what was only said, and whether it merges. */
export async function reviewCampaign(files: CampaignFiles, into?: string): Promise<Review> {
  const { state, obstacle } = await currentBranchOf(files);
  if (into !== undefined) await resolveTarget(state, into);
  const { start, head } = state;
  const since = await unmergedSince(state);
  const [changed, secrets, merge, attention] = await Promise.all([
    filesBetween(state, since, head.commit),
    findSecrets(start.repo, [head.commit, `^${since}`]),
    previewMerge(state, { into, obstacle }),
    attentionAtTip(state),
  ]);
  return {
    ...summarize(state, files.ledger),
    tasks: reviewedTasks(state),
    commits: state.commits.map(({ commit, subject, byHand = false }) => ({ commit, subject, by_hand: byHand })),
    gates: gateReceipts(state).map(({ gate, verdict, reason }) => ({ gate, verdict, reason })),
    artifacts: receiptsWithArtifacts(state).flatMap(({ subject, gate, artifacts }) =>
      (artifacts?.kept ?? []).map(({ file, ...rest }) => ({ subject, gate, ...rest, path: join(files.output, file) })),
    ),
    needs_a_person: [...secretsInHistory(secrets), ...attention],
    yardsticks: movedYardsticks(state),
    files: withSecrets(changed, pathsWithSecrets(secrets)),
    merge,
  };
}

/** What the work that is up for review is compared with: the base, or the part that has been merged. */
async function unmergedSince(state: CampaignState): Promise<string> {
  const landed = landedMerge(state);
  return landed && leftToMerge(state).length > 0 ? diffStart(state, landed.tip, state.head.commit) : state.baseCommit;
}

/** The campaign once it agrees with git, and why a person's commits could not be taken in, if so. */
export async function currentBranchOf(
  files: CampaignFiles,
): Promise<{ state: CampaignState; obstacle: string | null }> {
  await reconcileIfIdle(files);
  const obstacle = await tryHandCommitsIfIdle(files);
  const state = readState(files);
  await fetchBranch(state, files);
  return { state, obstacle };
}

/** An entry whose line was changed later keeps its place in its own commit. */
async function attentionAtTip(state: CampaignState): Promise<Attention[]> {
  const entries = needsAPerson(state);
  const places = entries.map((entry) => placeOf(entry) ?? { commit: null, path: '' });
  const followed = await followLines(state.start.repo, places, state.head.commit);
  return entries.map((entry, index) => ({ ...entry, ...followed[index] }));
}

function riskContext(state: CampaignState): RiskContext {
  return {
    isTest: testFileMatcher(state),
    isCard: cardMatcher(state.start.repo),
    yardstick: movedYardsticks(state).flatMap(({ moved }) => moved),
    doubtedTests: needsAPerson(state).flatMap(({ kind, path }) => (path && /^(test|changed)_/.test(kind) ? path : [])),
  };
}

export async function filesBetween(state: CampaignState, from: string, to: string): Promise<ChangedFile[]> {
  return rankFiles(await changedFiles(state.start.repo, from, to), riskContext(state));
}

const firstScreen = 10;

/** The files that lead a review, as far as their paths and modes can tell. It costs little however large the branch. */
export async function firstFiles(
  state: CampaignState,
  gitDir: string,
  from: string,
  to: string,
): Promise<ChangedFile[]> {
  const context = riskContext(state);
  const leading = rankFiles(await changedPaths(gitDir, from, to), context).slice(0, firstScreen);
  return rankFiles(
    await changedFiles(
      gitDir,
      from,
      to,
      leading.flatMap(({ path, oldPath }) => [path, oldPath]),
    ),
    context,
  );
}

/** Null when there is nothing to merge. It touches nothing. */
export async function previewMerge(
  state: CampaignState,
  { through, into, obstacle }: { through?: string; into?: string; obstacle: string | null },
): Promise<MergePreview | null> {
  const { repo } = state.start;
  const base = into ?? baseOf(state);
  const tip = tipThrough(state, through);
  if (unmergedCommits(state).length === 0 || isClosed(state)) return null;
  const preview: MergePreview = {
    into: base,
    since: await unmergedSince(state),
    left_out: [],
    clean: false,
    conflicts: [],
    base_moved: false,
    judged: false,
    failure: null,
    obstacle,
  };
  if (obstacle) return preview;
  try {
    const { tree, conflicts, baseCommit, plan, leftOut } = await computeMerge(state, tip, into);
    const failed = mergeFailure(state, tree);
    Object.assign(preview, {
      clean: conflicts.length === 0,
      conflicts,
      left_out: leftOut,
      base_moved: baseCommit !== state.baseCommit && baseCommit !== landedMerge(state)?.commit,
      judged: hasPassed(state, tree),
      failure: failed ? { tree, reason: failed.reason } : null,
    });
    if (preview.clean) await requireSafeToLand({ repo, branch: base, from: baseCommit, to: tree, plan });
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    preview.obstacle = error.message.replace(' Nothing has been changed.', '');
  }
  return preview;
}
