import type { WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import { redact } from '#main/system/secrets/redact.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState, LaneState } from '#shared/ledger/state.ts';
import type { Context } from './context.ts';
import type { CommitAction } from './mode.ts';
import { baseOf, wouldLeak } from './withhold.ts';

export function campaignRef(state: CampaignState, name: string): string {
  return `refs/belay/${state.start.id}/${name}`;
}

/** A ref of the campaign's that no other lane has. */
export function laneRef(state: LaneState, name: string): string {
  return campaignRef(state, state.lane.id === 0 ? name : `${name}-lane-${state.lane.id + 1}`);
}

/** Gives one workspace a commit that another has, unless it has it already. */
export async function bring(to: Workspace, from: Workspace, hash: string, ref: string): Promise<void> {
  if (to !== from && !(await to.git.has(hash))) await to.fetch(from.path, hash, ref);
}

/** The commit exists and is named in the ledger before the branch moves, so after a crash a resume only finishes it. */
export async function commit(context: Context, action: CommitAction): Promise<void> {
  const { ledger, workspace, home, checkout } = context;
  const { start, head, lane } = ledger.state;
  const intent = lane.open?.type === 'commit_intended' ? lane.open : await intendCommit(context, action);
  const doubts = await workspace.rules.exposures(baseOf(ledger.state), (lane.incoming ?? head).tree, intent.tree);
  await bring(home, workspace, intent.commit, laneRef(ledger.state, 'commit'));
  await home.git.setRef(`refs/heads/${start.branch}`, intent.commit);
  await workspace.workTree.checkout(intent.tree);
  checkout.attach(intent.commit);
  ledger.append({
    type: 'committed',
    commit: intent.commit,
    tree: intent.tree,
    subject: redact(action.message, workspace.spellings).split('\n')[0] ?? '',
    ...(doubts.length > 0 && { doubts }),
  });
}

async function intendCommit(
  { ledger, workspace }: Context,
  { tree: judged, files, message }: CommitAction,
): Promise<Pick<Row<'commit_intended'>, 'commit' | 'tree'>> {
  const { head, baseCommit, lane } = ledger.state;
  const { git, workTree, rules } = workspace;
  const base = baseOf(ledger.state);
  let tree = judged;
  for (const [path, text] of Object.entries(files))
    if ((await rules.mayCommit(base, path)) && !(await wouldLeak(workspace, base, text)))
      tree = await workTree.checkoutWith(tree, path, await git.asCommitted(baseCommit, path, text));
  const parents = lane.incoming ? [head.commit, lane.incoming.commit] : [head.commit];
  const hash = await git.commit({ tree, parents, message: redact(message, workspace.spellings) });
  ledger.append({ type: 'commit_intended', commit: hash, parent: head.commit, tree });
  return { commit: hash, tree };
}

/** Keeps uncommitted work as a commit under a ref of the campaign's. Null if there is none. */
export async function saveUnfinished(
  state: LaneState,
  git: WorkspaceGit,
  tree: string,
  name: string,
): Promise<{ ref: string; commit: string } | null> {
  if (tree === state.head.tree) return null;
  const ref = laneRef(state, name);
  const hash = await git.commit({ tree, parents: [state.head.commit], message: 'Unfinished work' });
  await git.setRef(ref, hash);
  return { ref, commit: hash };
}

/** As `saveUnfinished`, with a copy where a review, a discard and the other lanes look for it. */
export async function shelve(
  { ledger, workspace, home }: Context,
  tree: string,
  name: string,
): ReturnType<typeof saveUnfinished> {
  const saved = await saveUnfinished(ledger.state, workspace.git, tree, name);
  if (saved && home !== workspace) await home.fetch(workspace.path, saved.commit, saved.ref);
  return saved;
}

export async function park(context: Context): Promise<void> {
  const { ledger } = context;
  const { workTree } = context.workspace;
  const { state } = ledger;
  const { tree } = state.head;
  const saved = await shelve(context, state.lane.tree, `parked/${state.seq}`);
  await workTree.checkout(tree);
  await workTree.scrub(tree, { ignored: false });
  ledger.append({ type: 'parked', ref: null, ...saved, tree });
}
