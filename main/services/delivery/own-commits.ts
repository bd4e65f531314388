import { git } from '#main/system/git/git.ts';
import { readCommits } from '#main/system/git/log.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { isAncestor, treeOf } from '#main/system/git/refs.ts';
import { landedMerge, unmergedCommits } from '#shared/ledger/merges.ts';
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
 * The second parent of the merge commit. Where the branch stands on commits that the base lacks, such as a part that
 * was squashed, its own are made again on the base. They keep their people and times, so the same merge always gives
 * the same hashes.
 */
export async function tipToLand(state: CampaignState, { baseCommit, tip, leftOut }: MergeResult): Promise<string> {
  const { repo } = state.start;
  const landed = landedMerge(state);
  if (leftOut.length === 0 && (!landed || (await isAncestor(repo, landed.tip, baseCommit)))) return tip;
  const unmerged = new Set(unmergedCommits(state));
  const own = commitsUpTo(state, tip).filter((it) => unmerged.has(it));
  const logged = await readCommits(
    repo,
    own.map(({ commit }) => commit),
    ['--no-walk'],
  );
  let last = { commit: baseCommit, tree: await treeOf(repo, baseCommit) };
  let messages: string[] = [];
  for (const { commit, base } of own) {
    const { message = '', identity = {} } = logged.find((it) => it.commit === commit) ?? {};
    const replaying = leftOut.length > 0;
    const since = replaying ? base : (landed?.tip ?? base);
    const { tree, conflicts } = await mergeWork(state, { baseCommit, tip: commit, since, replaying });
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
