import { campaignRef } from '#main/engine/director/commits.ts';
import { readCommits, readReflog, type LoggedCommit } from '#main/system/git/log.ts';
import { mergeTree } from '#main/system/git/merge-tree.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { isAncestor, mergeBase, resolveRef, setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { shortHash } from '#shared/text.ts';
import { findBase } from './target.ts';

export type Description = Pick<Entry<'branch_changed'>, 'kept' | 'commits'>;

/** The base's tips, here and on the forge, and every commit that it has pointed at, including those that it has dropped. */
interface BaseHistory {
  tips: string[];
  former: Set<string>;
}

/** How the branch that a person left at `tip` differs from the campaign's. Null if it has no commit of its own. */
export async function describeBranch(state: CampaignState, tip: string): Promise<Description | null> {
  const { repo } = state.start;
  const history = await baseHistory(state);
  const { kept, added } = await changedLine(state, tip, history);
  let previous = state.commits[kept - 1]?.commit ?? added[0]?.parents[0];
  let base = state.commits[kept - 1]?.base ?? previous;
  if (!base) return null;
  const lost = state.commits.slice(kept).map(({ commit }) => commit);
  const rewritten = lost.length > 0 ? await readCommits(repo, lost, ['--no-walk']) : [];
  const commits: Description['commits'] = [];
  for (const { commit, tree, subject, parents, message } of added) {
    for (const parent of parents.filter((it) => it !== previous))
      if (history.former.has(parent) || (await isUnder(repo, parent, history.tips)))
        base = await joinBases(state, base, parent);
    const replaces = rewritten.find((it) => workOf(it.message) === workOf(message))?.commit;
    commits.push({ commit, tree, subject, base, replaces });
    previous = commit;
  }
  return { kept, commits };
}

/** A task's commit is known by its trailer, which outlasts a new subject. */
const workOf = (message: string): string => /^Task: .+$/m.exec(message)?.[0] ?? message.trim();

async function baseHistory(state: CampaignState): Promise<BaseHistory> {
  const base = await findBase(state);
  const former = new Set((base ? await readReflog(state.start.repo, base.branch) : []).map(({ commit }) => commit));
  // A merge by hand that was undone leaves the campaign's own commits there.
  for (const { commit } of state.commits) former.delete(commit);
  const onForge = await resolveRef(state.start.repo, campaignRef(state, 'forge/base'));
  return { tips: [base?.commit ?? [], onForge ?? []].flat(), former };
}

async function isUnder(repo: string, commit: string, tips: string[]): Promise<boolean> {
  return (await Promise.all(tips.map((tip) => isAncestor(repo, commit, tip)))).includes(true);
}

/** How many of the campaign's commits lead to `tip`, and the line of commits that follows them, oldest first. */
async function changedLine(
  { start, head, commits }: CampaignState,
  tip: string,
  history: BaseHistory,
): Promise<{ kept: number; added: LoggedCommit[] }> {
  const { repo } = start;
  const fork = await mergeBase(repo, head.commit, tip);
  const kept = commits.findIndex(({ commit }) => commit === fork) + 1;
  const added: LoggedCommit[] = [];
  if (kept > 0) {
    // Where a person merged the campaign's commits into their own, the line does not follow first parents.
    const between = new Map(
      (await readCommits(repo, [tip, `^${fork}`], ['--ancestry-path'])).map((it) => [it.commit, it]),
    );
    for (let at = between.get(tip); at; at = between.get(at.parents.find((it) => between.has(it)) ?? ''))
      added.unshift(at);
    return { kept, added };
  }
  const bases = [start.base_commit, history.tips, ...commits.map(({ base }) => base)].flat();
  for (const it of await readCommits(repo, [tip, ...bases.map((base) => `^${base}`)], ['--first-parent'])) {
    if (history.former.has(it.commit)) break;
    added.unshift(it);
  }
  return { kept, added };
}

/** All that the branch has from the base, once a person has merged `merged` into it. */
async function joinBases(state: CampaignState, earlier: string, merged: string): Promise<string> {
  const { repo } = state.start;
  const fork = await mergeBase(repo, earlier, merged);
  if (fork === merged) return earlier;
  if (fork === earlier || !fork) return merged;
  // The base was rewritten in between. What it dropped is still in the branch's files, and is not the campaign's work.
  const { tree, conflicts } = await mergeTree(repo, earlier, merged);
  if (conflicts.length > 0) return merged;
  const draft = { tree, parents: [earlier, merged], message: 'The base, before and after it was rewritten' };
  const commit = await writeCommit(repo, { ...draft, identity: await commitIdentity(repo) });
  await setRef(repo, campaignRef(state, `bases/${shortHash(commit)}`), commit);
  return commit;
}
