import { campaignRef, saveUnfinished } from '#main/engine/director/commits.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { mergeTreeSince } from '#main/system/git/merge-tree.ts';
import { fetchRefs } from '#main/system/git/refs.ts';
import { inLane, type CampaignState } from '#shared/ledger/state.ts';

// A workspace learns of a person's commits on the branch only when the campaign is resumed.

/** Gives a workspace's git directory the commits that were taken in since a runner last had it. */
export async function fetchHandCommits(state: CampaignState, gitDir: string): Promise<void> {
  const {
    start,
    head,
    baseCommit,
    lanes: [{ behind }],
  } = state;
  if (!behind) return;
  const commits = Object.entries({ branch: head.commit, base: baseCommit });
  await fetchRefs(
    gitDir,
    start.repo,
    commits.map(([name, commit]) => `+${commit}:${campaignRef(state, `taken/${name}`)}`),
  );
}

/**
 * Moves unfinished work on to the branch's new tip. `onDisk` says that `tree` is of the workspace's files, which hold
 * any commits that were made there. Work that conflicts is kept under a ref, and its task starts again.
 */
export async function catchUp(
  state: CampaignState,
  { folders, git }: SandboxedWorkspace,
  { tree, onDisk }: { tree: string; onDisk: boolean },
): Promise<string> {
  const {
    start,
    head,
    lanes: [{ behind, incoming, base }],
  } = state;
  if (!behind) return tree;
  const since = onDisk ? behind.workspaceTip : behind.commit;
  // A merge of the base was drafted on the new tip already, and a lane that was behind catches up by itself.
  const merged =
    incoming || base || tree === head.tree
      ? { tree, conflicts: [] }
      : await mergeTreeSince(folders.gitDir, since, head.commit, tree);
  if (merged.conflicts.length > 0) await saveUnfinished(inLane(state), git, tree, `rescued/${state.seq}-conflicting`);
  // Before the resume is recorded: from then on, the branch's old tip would look like a person's reset.
  await git.setRef(`refs/heads/${start.branch}`, head.commit);
  return merged.conflicts.length > 0 ? head.tree : merged.tree;
}
