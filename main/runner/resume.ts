import { existsSync, rmSync } from 'node:fs';
import { BelayError } from '#shared/errors.ts';
import { resumed } from '#shared/failcount.ts';
import type { Entry, Sitting } from '#shared/ledger/rows.ts';
import { campaignRef, shelve } from '../director/commits.ts';
import type { Context } from '../director/context.ts';
import { fetchRefs, resolveRef, setRef } from '../git/refs.ts';
import { namesIn } from '../store/files.ts';
import { stoppedFlag } from '../store/paths.ts';
import { requireRoom } from '../store/room.ts';
import { workspaceAt } from '../workspace/layout.ts';
import { claim, claimant } from '../workspace/pool.ts';
import { copyGrantedFiles } from '../workspace/copies.ts';

type Resuming = Pick<Context, 'ledger' | 'site' | 'identity'>;

/** Brings the workspace back in line with the ledger. From there on, resuming is the director's ordinary loop. */
export async function resume(
  context: Resuming,
  sitting: Pick<Sitting, 'agent' | 'settings'>,
  entries: Entry[],
): Promise<void> {
  const { ledger, site } = context;
  const { state } = ledger;
  const { workspace, workTree } = site;
  const { id, branch, repo, name } = state.start;
  rmSync(`${ledger.files.bundle}.lock`, { force: true });
  for (const folder of [ledger.files.folder, workspace.tree]) requireRoom(folder, 2);
  ledger.reserveRoom();
  if (state.incoming)
    await fetchRefs(workspace.gitDir, repo, [`+${state.incoming.draft}:${campaignRef(state, 'incoming')}`]);
  const intact = claimant(workspace) === id && namesIn(workspace.tree).length > 1;
  const tree = intact ? await adoptFiles(context) : await recover(context);
  const failcount = resumed(state.failcount, state.status === 'gave_up' ? 'giving_up' : 'interruption', state.workedMs);
  rmSync(stoppedFlag(repo, name), { force: true });
  // Recorded before the files are rearranged: if this runner dies too, the next must not take them for the work.
  ledger.append({ type: 'resumed', workspace: workspace.tree, tree, ...sitting, failcount });
  for (const entry of entries) ledger.append(entry);
  claim(workspace, id);
  await setRef(workspace.gitDir, `refs/heads/${branch}`, state.head.commit);
  await workTree.checkout(state.head.tree);
  workTree.attach({ branch });
  await workTree.checkout(tree);
  await copyGrantedFiles(site);
}

/** The files are work in progress if a turn was cut short or a person had them. Otherwise a gate was rearranging them. */
async function adoptFiles(context: Resuming): Promise<string> {
  const { state } = context.ledger;
  const tree = await context.site.workTree.snapshot();
  if (state.open?.type === 'turn_started' || state.settled) return tree;
  if (tree !== state.tree) await shelve(context, tree, `rescued/${state.seq}`);
  return state.tree;
}

/** Fetches the campaign into a workspace that does not have its files, from wherever a copy survives. */
async function recover({ ledger: { state, files }, site }: Resuming): Promise<string> {
  const { gitDir, repo } = site.workspace;
  const { base, base_commit, id } = state.start;
  await fetchRefs(gitDir, repo, [`+${base_commit}:refs/remotes/origin/${base}`]);
  const former = workspaceAt(repo, state.workspace).gitDir;
  for (const source of [files.bundle, former].filter((path) => path !== gitDir && existsSync(path))) {
    await fetchRefs(gitDir, source, [`+refs/heads/*:refs/recovered/*`, `+refs/belay/${id}/*:refs/belay/${id}/*`]);
  }
  if (!(await resolveRef(gitDir, state.head.commit))) {
    throw new BelayError(
      'wrong_state',
      `The workspace ${state.workspace} was deleted while the campaign ran, and its commits with it. Start afresh after \`belay discard ${id}\`.`,
    );
  }
  site.workTree.resetExcludes();
  await site.workTree.scrub(state.head.tree, { ignored: false });
  return (await resolveRef(gitDir, state.tree)) ?? state.head.tree;
}
