import { campaignRef } from '#main/engine/director/commits.ts';
import { addedTasks } from '#main/engine/tasks/added-tasks.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { isAncestor, setRef, treeOf } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { Comment } from '#shared/api/review.ts';
import { experimentsInHand } from '#shared/autoresearch/state.ts';
import { BelayError } from '#shared/errors.ts';
import { isClosed, statusOfWork } from '#shared/ledger/merges.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { isUnfinished, type CampaignState } from '#shared/ledger/state.ts';
import { mergeFailure, overriddenFailure } from '#shared/policy/review.ts';
import { fenced, keepStart, lastLines, listSome, shortHash } from '#shared/text.ts';
import { linesOf } from '#shared/wording/review.ts';
import { resolveTarget } from '../branch/target.ts';
import { computeMerge, type MergeResult } from '../delivery/merge-result.ts';

// Work that a review hands back to the agent: new tasks on the same branch, under the same gates.

export function requireOpen(state: CampaignState): void {
  const { status } = isClosed(state) ? state : statusOfWork(state);
  // The lease is ours, so a ledger that says `running` has lost its runner.
  if (status !== 'ready' && !isUnfinished(status))
    throw new BelayError('wrong_state', `${state.start.id} is ${status}, so it cannot take more work.`);
}

function requireNoOpenWork(state: CampaignState, step: string): void {
  const { start, work } = state;
  if (work.tasks.some(({ proof }) => proof === null) || experimentsInHand(state).length > 0)
    throw new BelayError(
      'wrong_state',
      `${start.id} still has open work. Resume it first, and ${step} when it is ready.`,
    );
}

export function commentTasks(state: CampaignState, comments: Comment[]): Entry {
  requireOpen(state);
  const drafts = comments.map((comment) => {
    const { code, removed, text } = comment;
    const quoted = code && fenced(code, removed ? 'diff' : 'text');
    return {
      title: keepStart(text.split(/\r?\n/)[0] ?? '', 100),
      text: [`The reviewer commented on ${subjectOf(state, comment)}:`, quoted, text].filter(Boolean).join('\n\n'),
    };
  });
  return addedTasks(state, 'review', drafts);
}

function subjectOf({ head }: CampaignState, comment: Comment): string {
  const { commit, path, side, start } = comment;
  if (!path) return 'the branch as a whole';
  const place = start === 0 ? path : `${path}, ${linesOf(comment)}`;
  const earlier = commit && commit !== head.commit ? `${place}, in commit ${shortHash(commit)}` : null;
  if (side === 'deletions') return `${earlier ?? place}, which the branch removed`;
  return earlier ? `${earlier}. That has changed since, and was` : place;
}

export async function conflictTask(state: CampaignState, into?: string): Promise<Entry> {
  requireOpen(state);
  requireNoOpenWork(state, 'resolve the conflict');
  const merged = await computeMerge(state, state.head.commit, into);
  const { conflicts, into: base } = merged;
  if (conflicts.length === 0) throw new BelayError('wrong_state', `There is no conflict with ${base} to resolve.`);
  const title = `Merge ${base}, and resolve its conflicts`;
  const text = `${base} has moved on, and has been merged into your files. These conflict: ${listSome(conflicts, 100)}.\nIn each, the upper side of a marker is from ${base}, and the lower side is this branch's work. Keep the intent of both, and remove every marker. If a conflict has no markers and the file is right as it stands, reply with \`no_change\`.`;
  return mergeTask(state, merged, { title, text });
}

/** For a merged result that failed its gates, whether it was then merged anyway or not. */
export async function repairTask(state: CampaignState, into?: string): Promise<Entry> {
  const { repo } = state.start;
  const overridden = overriddenFailure(state);
  if (!overridden) requireOpen(state);
  requireNoOpenWork(state, 'hand over the failure');
  const merged = isClosed(state) ? await baseAsItIs(state, into) : await computeMerge(state, state.head.commit, into);
  const { tree, conflicts, into: base, baseCommit } = merged;
  if (conflicts.length > 0) return conflictTask(state, into);
  const failure = mergeFailure(state, tree) ?? overridden;
  if (failure?.verdict !== 'fail')
    throw new BelayError('wrong_state', `The merge with ${base}, as that is now, has not failed its gates.`);
  const report = `${failure.reason}\n\n${fenced(lastLines(failure.tail, 50))}`;
  if (tree === state.head.tree && (await isAncestor(repo, baseCommit, state.head.commit))) {
    const title = 'Make the branch pass its gates again';
    return addedTasks(state, 'review', [{ title, text: `${title}. ${report}` }]);
  }
  const title = `Merge ${base}, and mend what then fails`;
  const text = `${base} has been merged into your files, and the result failed its gates. Keep the intent of both sides, and make it pass. ${report}`;
  return mergeTask(state, merged, { title, text });
}

type Incoming = Pick<MergeResult, 'tree' | 'conflicts' | 'into' | 'baseCommit'>;

/** The base already holds all of the branch, so merging it in gives the base's own files. */
async function baseAsItIs(state: CampaignState, into?: string): Promise<Incoming> {
  const { branch, commit } = await resolveTarget(state, into);
  return { tree: await treeOf(state.start.repo, commit), conflicts: [], into: branch, baseCommit: commit };
}

/** A task that starts from the branch with the base merged in. */
async function mergeTask(
  state: CampaignState,
  { tree, conflicts, baseCommit }: Incoming,
  task: { title: string; text: string },
): Promise<Entry> {
  const { repo } = state.start;
  // A commit, so that the workspace can fetch the tree with its conflict markers.
  const draft = await writeCommit(repo, {
    tree,
    parents: [state.head.commit, baseCommit],
    message: 'Unresolved merge',
    identity: await commitIdentity(repo),
  });
  await setRef(repo, campaignRef(state, 'incoming'), draft);
  return { ...addedTasks(state, 'conflict', [task]), incoming: { commit: baseCommit, draft, tree, conflicts } };
}
