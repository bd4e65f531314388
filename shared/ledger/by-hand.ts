import type { Doubt } from '../proof/doubts.ts';
import type { Lane } from './lane.ts';
import type { Row } from './rows.ts';
import type { CampaignState } from './state.ts';

/** Folds what a person did outside Belay: commits on the branch, and a move of the repository. */
export function foldByHand(state: CampaignState, lane: Lane, row: Row): void {
  if (row.type === 'branch_changed') changeBranch(state, lane, row);
  if (row.type === 'resumed') delete lane.behind;
  if (row.type !== 'moved') return;
  state.start = { ...state.start, repo: row.repo };
  state.report = row.report;
  for (const [index, it] of state.lanes.entries()) it.workspace = row.workspaces[index] ?? it.workspace;
}

function changeBranch(state: CampaignState, lane: Lane, row: Row<'branch_changed'>): void {
  const doubtsOf = (replaced?: string): Doubt[] | undefined =>
    state.commits.find(({ commit }) => commit === replaced)?.doubts;
  const theirs = row.commits.map((it) => ({ ...it, byHand: true, doubts: doubtsOf(it.replaces) }));
  const commits = [...state.commits.slice(0, row.kept), ...theirs];
  const last = commits.at(-1);
  if (!last) return;
  for (const work of [...state.work.tasks, ...state.research.experiments])
    work.commit = row.commits.find(({ replaces }) => replaces === work.commit)?.commit ?? work.commit;
  lane.behind = { commit: lane.behind?.commit ?? state.head.commit, workspaceTip: row.workspace_tip };
  state.commits = commits;
  state.head = { commit: last.commit, tree: last.tree };
  state.baseCommit = last.base;
  // A lane that was behind already is put on the new tip when its task has passed, like any other.
  if (!lane.cursor || lane.base) return;
  // The gates that the task in hand has passed saw other code, so it starts over, with its files.
  lane.cursor = null;
  lane.result = null;
  lane.nextReference = null;
}
