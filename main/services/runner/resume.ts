import { existsSync, rmSync } from 'node:fs';
import { campaignRef } from '#main/engine/director/commits.ts';
import { adoptFiles, reopen, restoreFiles } from '#main/engine/director/resume.ts';
import { workspaceAt } from '#main/runtime/workspace/layout.ts';
import { claim, holdsFilesOf } from '#main/runtime/workspace/pool.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { requireRoom } from '#main/system/files/disk-space.ts';
import { fetchRefs, resolveRef } from '#main/system/git/refs.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { advise } from '#shared/advice.ts';
import { BelayError } from '#shared/errors.ts';
import { filesAreWork } from '#shared/ledger/lane.ts';
import type { Entry, RunSetup } from '#shared/ledger/rows.ts';
import { inLane } from '#shared/ledger/state.ts';
import { startAfresh } from '#shared/wording/remedies.ts';
import { catchUp, fetchHandCommits } from '../branch/catch-up.ts';
import { tryHandCommits } from '../branch/hand-commits.ts';

/** Brings a workspace in line with the ledger, and records the resume with the rows in `changes`. */
export async function resume(
  ledger: Ledger,
  workspace: SandboxedWorkspace,
  setup: Pick<RunSetup, 'agent' | 'settings'>,
  changes: Entry[],
): Promise<void> {
  const { state, files } = ledger;
  const { folders } = workspace;
  const { id, repo } = state.start;
  const [{ incoming }] = state.lanes;
  rmSync(`${files.bundle}.lock`, { force: true });
  for (const folder of [files.folder, folders.tree]) requireRoom(folder, 2);
  ledger.reserveRoom();
  if (incoming) await fetchRefs(folders.gitDir, repo, [`+${incoming.draft}:${campaignRef(state, 'incoming')}`]);

  await tryHandCommits(ledger);
  await fetchHandCommits(state, folders.gitDir);
  const intact = holdsFilesOf(folders, id);
  // With a Slurm job at work in the files, the director sees to them once that has ended.
  const isLent = !!workspace.takeBack;
  const found = isLent
    ? state.lanes[0].tree
    : intact
      ? await adoptFiles(inLane(state), workspace)
      : await recover(ledger, workspace);
  const tree = await catchUp(state, workspace, { tree: found, onDisk: intact && filesAreWork(state.lanes[0]) });
  // Recorded before the files are rearranged: if this runner dies too, the next must not take them for the work.
  reopen(ledger, { type: 'resumed', workspace: folders.tree, tree, ...setup });
  for (const entry of changes) ledger.append(entry);
  claim(folders, id);
  if (isLent) await workspace.git.setRef(`refs/heads/${state.start.branch}`, state.head.commit);
  else await restoreFiles(inLane(state), workspace);
}

/** Fetches the campaign into a workspace that does not have its files, from wherever a copy survives. */
async function recover({ state, files }: Ledger, workspace: SandboxedWorkspace): Promise<string> {
  const { gitDir, repo } = workspace.folders;
  const { base_commit, id } = state.start;
  await fetchRefs(gitDir, repo, [`+${base_commit}:refs/belay/base`]);
  const former = workspaceAt(repo, state.lanes[0].workspace).gitDir;
  for (const source of [files.bundle, former].filter((path) => path !== gitDir && existsSync(path))) {
    await fetchRefs(gitDir, source, [`+refs/heads/*:refs/recovered/*`, `+refs/belay/${id}/*:refs/belay/${id}/*`]);
  }
  if (!(await resolveRef(gitDir, state.head.commit))) {
    throw new BelayError(
      'wrong_state',
      advise`The workspace ${state.lanes[0].workspace} was deleted while the campaign ran, and its commits with it. Start afresh ${startAfresh(id)}.`,
    );
  }
  workspace.workTree.resetExcludes();
  await workspace.workTree.scrub(state.head.tree, { ignored: false });
  return (await resolveRef(gitDir, state.lanes[0].tree)) ?? inLane(state).head.tree;
}
