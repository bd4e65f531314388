import { existsSync, rmSync } from 'node:fs';
import { campaignRef, shelve } from '#main/engine/director/commits.ts';
import type { Context } from '#main/engine/director/context.ts';
import { copyGrantedFiles } from '#main/runtime/workspace/copies.ts';
import { workspaceAt } from '#main/runtime/workspace/layout.ts';
import { claim, claimant } from '#main/runtime/workspace/pool.ts';
import { requireRoom } from '#main/system/files/disk-space.ts';
import { namesIn } from '#main/system/files/folders.ts';
import { fetchRefs, resolveRef, setRef } from '#main/system/git/refs.ts';
import { stoppedFlag } from '#main/system/store/campaign-files.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry, RunSetup } from '#shared/ledger/rows.ts';
import { resumed } from '#shared/policy/failcount.ts';

type Resuming = Pick<Context, 'ledger' | 'workspace' | 'identity'>;

/** Brings the workspace back in line with the ledger. From there on, resuming is the director's ordinary loop. */
export async function resume(
  context: Resuming,
  sitting: Pick<RunSetup, 'agent' | 'settings'>,
  entries: Entry[],
): Promise<void> {
  const { ledger, workspace } = context;
  const { state } = ledger;
  const { folders, workTree } = workspace;
  const { id, branch, repo, name } = state.start;
  rmSync(`${ledger.files.bundle}.lock`, { force: true });
  for (const folder of [ledger.files.folder, folders.tree]) requireRoom(folder, 2);
  ledger.reserveRoom();
  if (state.incoming)
    await fetchRefs(folders.gitDir, repo, [`+${state.incoming.draft}:${campaignRef(state, 'incoming')}`]);
  const intact = claimant(folders) === id && namesIn(folders.tree).length > 1;
  const tree = intact ? await adoptFiles(context) : await recover(context);
  const failcount = resumed(state.failcount, state.status === 'gave_up' ? 'giving_up' : 'interruption', state.workedMs);
  rmSync(stoppedFlag(repo, name), { force: true });
  // Recorded before the files are rearranged: if this runner dies too, the next must not take them for the work.
  ledger.append({ type: 'resumed', workspace: folders.tree, tree, ...sitting, failcount });
  for (const entry of entries) ledger.append(entry);
  claim(folders, id);
  await setRef(folders.gitDir, `refs/heads/${branch}`, state.head.commit);
  await workTree.checkout(state.head.tree);
  workTree.attach({ branch });
  await workTree.checkout(tree);
  await copyGrantedFiles(workspace);
}

/** The files are work in progress if a turn was cut short or a person had them. Otherwise a gate was rearranging them. */
async function adoptFiles(context: Resuming): Promise<string> {
  const { state } = context.ledger;
  const tree = await context.workspace.workTree.snapshot();
  if (state.open?.type === 'turn_started' || state.settled) return tree;
  if (tree !== state.tree) await shelve(context, tree, `rescued/${state.seq}`);
  return state.tree;
}

/** Fetches the campaign into a workspace that does not have its files, from wherever a copy survives. */
async function recover({ ledger: { state, files }, workspace }: Resuming): Promise<string> {
  const { gitDir, repo } = workspace.folders;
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
  workspace.workTree.resetExcludes();
  await workspace.workTree.scrub(state.head.tree, { ignored: false });
  return (await resolveRef(gitDir, state.tree)) ?? state.head.tree;
}
