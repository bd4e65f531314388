import { campaignRef } from '#main/engine/director/commits.ts';
import { workspaceAt } from '#main/runtime/workspace/layout.ts';
import { UserRules } from '#main/runtime/workspace/user-rules.ts';
import { git } from '#main/system/git/git.ts';
import { readCommits, type LoggedCommit } from '#main/system/git/log.ts';
import { diffTrees } from '#main/system/git/objects.ts';
import { mergeBase } from '#main/system/git/refs.ts';
import { BelayError } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { approvalsLacking } from '#shared/policy/project-gates.ts';
import { listSome, shortHash } from '#shared/text.ts';
import { findBase } from '../branch/target.ts';
import { findSecrets, secretWords } from '../review/secrets.ts';
import type { Link } from './link.ts';

export interface Outgoing {
  /** For `git rev-list`: every commit that the push would publish. */
  revisions: string[];
  /** Those commits, oldest first: the campaign's own, and those of the user's base under them. */
  own: LoggedCommit[];
  underneath: LoggedCommit[];
}

export async function outgoingCommits(state: CampaignState, { baseTip, tip, destination }: Link): Promise<Outgoing> {
  const { repo, branch } = state.start;
  const { base } = destination;
  const fork = await mergeBase(repo, baseTip, state.head.commit);
  if (!fork) throw new BelayError('conflict', `${base} in ${destination.repo} shares no history with ${branch}.`);
  if (fork === state.head.commit)
    throw new BelayError('wrong_state', `${base} in ${destination.repo} already holds this work.`);
  const published = [baseTip, tip ?? []].flat().map((it) => `^${it}`);
  const revisions = [state.head.commit, ...published];
  const bases = [...new Set(state.commits.map((it) => it.base))];
  const local = await findBase(state);
  const [all, underneath, dropped] = await Promise.all([
    readCommits(repo, revisions),
    readCommits(repo, [...bases, ...published]),
    readCommits(repo, [...bases, ...published, ...(local ? [`^${local.commit}`] : [])]),
  ]);
  // The user may have taken such a commit back for what it holds, so no reason will do.
  if (dropped.length > 0)
    throw new BelayError(
      'conflict',
      `${branch} stands on commits that neither your ${local?.branch ?? base} nor the forge has any more: ${commitWords(dropped)}. A push would publish them. Leave them out with \`git rebase --onto ${shortHash(baseTip)} ${shortHash(state.baseCommit)} ${branch}\`.`,
    );
  const ofBase = new Set(underneath.map(({ commit }) => commit));
  return {
    revisions,
    own: all.filter(({ commit }) => !ofBase.has(commit)).toReversed(),
    underneath: underneath.toReversed(),
  };
}

export function commitWords(commits: { commit: string; subject: string }[]): string {
  return listSome(
    commits.map(({ commit, subject }) => `${shortHash(commit)} “${subject}”`),
    3,
  );
}

/** A merge only shows a likely secret, since it can be undone. A push cannot. */
export async function objectionsTo(state: CampaignState, { revisions, own }: Outgoing): Promise<string[]> {
  const [secrets, unfiltered] = await Promise.all([
    findSecrets(state.start.repo, revisions),
    unfilteredFiles(state, own),
  ]);
  return [
    ...approvalsLacking(state).map((gate) => `Nobody has approved this work at the project’s gate ${gate}.`),
    ...secrets.map((it) => secretWords({ ...it, remains: true })),
    ...unfiltered,
  ].slice(0, limits.doubts);
}

/** A workspace has none of the user's filters, and they may have added one since the agent's commits were checked. */
async function unfilteredFiles(state: CampaignState, commits: LoggedCommit[]): Promise<string[]> {
  const {
    start,
    lanes: [{ workspace }],
  } = state;
  const { repo } = start;
  const base = (await findBase(state))?.commit ?? state.baseCommit;
  const { text: fromWorkspace } = await git(repo, [
    'rev-list',
    `--glob=${campaignRef(state, 'by-hand/*')}`,
    `^${base}`,
  ]);
  const isBelays = (commit: string): boolean =>
    state.commits.some((it) => it.commit === commit && (!it.byHand || it.replaces));
  const rules = new UserRules({ ...workspaceAt(repo, workspace), gitDir: repo });
  const found: string[] = [];
  for (const { commit, parents } of commits) {
    const [parent] = parents;
    if (!parent || parents.length > 1 || !(isBelays(commit) || fromWorkspace.includes(commit))) continue;
    for (const { change, filter } of await rules.refusals(base, commit, await diffTrees(repo, parent, commit)))
      if (filter)
        found.push(`${change.path} in commit ${shortHash(commit)} did not go through your git’s ${filter} filter.`);
  }
  return found;
}
