import { campaignRef } from '#main/engine/director/commits.ts';
import { addedTasks } from '#main/engine/tasks/added-tasks.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { Comment } from '#shared/api/review.ts';
import { experimentInHand } from '#shared/autoresearch/state.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { isResumable, type CampaignState } from '#shared/ledger/state.ts';
import { fenced, keepStart, listSome } from '#shared/text.ts';
import { computeMerge } from '../delivery/merge-result.ts';

// Work that a review hands back to the agent: new tasks on the same branch, under the same gates.

export function requireOpen({ status, start }: CampaignState): void {
  if (status !== 'ready' && !isResumable(status))
    throw new BelayError('wrong_state', `${start.id} is ${status}, so it cannot take more work.`);
}

export function commentTasks(state: CampaignState, comments: Comment[]): Entry {
  requireOpen(state);
  const drafts = comments.map(({ path, side, start, end, code, text }) => {
    const lines = `${start === end ? `line ${start}` : `lines ${start} to ${end}`}${side === 'deletions' ? ', which the branch removed' : ''}`;
    return {
      title: keepStart(text.split('\n')[0] ?? '', 100),
      text: `The reviewer commented on ${path}, ${lines}:\n\n${fenced(code)}\n\n${text}`,
    };
  });
  return addedTasks(state, 'review', drafts);
}

export async function conflictTask(state: CampaignState, into?: string): Promise<Entry> {
  requireOpen(state);
  const { repo, id } = state.start;
  if (state.work.tasks.some(({ proof }) => proof === null) || experimentInHand(state.research)) {
    throw new BelayError(
      'wrong_state',
      `${id} still has open work. Resume it first, and resolve the conflict when it is ready.`,
    );
  }
  const { tree, conflicts, into: base, baseCommit } = await computeMerge(state, state.head.commit, into);
  if (conflicts.length === 0) throw new BelayError('wrong_state', `There is no conflict with ${base} to resolve.`);
  // A commit, so that the workspace can fetch the tree with its conflict markers.
  const draft = await writeCommit(repo, {
    tree,
    parents: [state.head.commit, baseCommit],
    message: 'Unresolved merge',
    identity: await commitIdentity(repo),
  });
  await setRef(repo, campaignRef(state, 'incoming'), draft);
  const title = `Merge ${base}, and resolve its conflicts`;
  const text = `${base} has moved on, and has been merged into your files. These conflict: ${listSome(conflicts, 100)}.\nIn each, the upper side of a marker is from ${base}, and the lower side is this branch's work. Keep the intent of both, and remove every marker. If a conflict has no markers and the file is right as it stands, reply with \`no_change\`.`;
  return {
    ...addedTasks(state, 'conflict', [{ title, text }]),
    incoming: { commit: baseCommit, draft, tree, conflicts },
  };
}
