import { git } from '#main/system/git/git.ts';
import { readCommits } from '#main/system/git/log.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { treeOf } from '#main/system/git/refs.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { commitsUpTo } from '#shared/policy/review.ts';
import { mergeWork, type MergeResult } from './merge-result.ts';

/** Every commit that a merge commit would add to the base's history, oldest first. `result` must have no conflicts. */
export async function commitsToLand(state: CampaignState, result: MergeResult): Promise<string[]> {
  const range = `${result.baseCommit}..${await tipToLand(state, result)}`;
  return (await git(state.start.repo, ['rev-list', '--topo-order', '--reverse', range])).text
    .split('\n')
    .filter(Boolean);
}

/**
 * The second parent of the merge commit. Where the branch stands on commits that the base lacks, its own are made again
 * on the base, with their people and times, so the same merge always gives the same hashes.
 */
export async function tipToLand(state: CampaignState, { baseCommit, tip, leftOut }: MergeResult): Promise<string> {
  if (leftOut.length === 0) return tip;
  const { repo } = state.start;
  const own = commitsUpTo(state, tip);
  const logged = await readCommits(
    repo,
    own.map(({ commit }) => commit),
    ['--no-walk'],
  );
  let last = { commit: baseCommit, tree: await treeOf(repo, baseCommit) };
  let messages: string[] = [];
  for (const { commit, base } of own) {
    const { message = '', identity = {} } = logged.find((it) => it.commit === commit) ?? {};
    const { tree, conflicts } = await mergeWork(state, { baseCommit, tip: commit, since: base, replaying: true });
    // A commit that conflicts holds lines of what was left out, so it is joined to the one that resolves it.
    messages.push(message.trim());
    if (conflicts.length > 0) continue;
    if (tree !== last.tree) {
      const draft = { tree, parents: [last.commit], message: messages.join('\n\n'), identity };
      last = { commit: await writeCommit(repo, draft), tree };
    }
    messages = [];
  }
  return last.commit;
}
