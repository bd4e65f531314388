import { campaignRef, laneRef } from '#main/engine/director/commits.ts';
import { ensureClone, isCloned } from '#main/runtime/workspace/clone.ts';
import { findGitFeatures, keptLargeFiles, shareLargeFiles } from '#main/runtime/workspace/external-files.ts';
import { workspaceAt, type WorkspaceFolders } from '#main/runtime/workspace/layout.ts';
import { holdsFilesOf } from '#main/runtime/workspace/pool.ts';
import { WorkTree } from '#main/runtime/workspace/work-tree.ts';
import { takeLease } from '#main/system/files/lease.ts';
import { git } from '#main/system/git/git.ts';
import { listPaths, writeCommit } from '#main/system/git/objects.ts';
import { fetchRefs, resolveRef, setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { filesAreWork } from '#shared/ledger/lane.ts';
import { inLane, type CampaignState, type LaneState } from '#shared/ledger/state.ts';
import { fetchLargeFiles, sourcesOf } from '../branch/fetch.ts';

const shelves = ['unfinished*', 'parked/*', 'rescued/*'];

/** Puts whatever a campaign never committed into the user's repository, under `refs/belay/<id>/`. Needs its lease. */
export async function keepUncommitted(state: CampaignState, files: CampaignFiles): Promise<void> {
  const { repo } = state.start;
  const further: string[] = [];
  for (const lane of state.lanes.filter(({ workspace }) => workspace)) {
    const workspace = workspaceAt(repo, lane.workspace);
    const saved = await shelveFiles(inLane(state, lane), workspace);
    if (lane.id === 0 || !saved) continue;
    further.push(workspace.gitDir);
    for (const ref of saved) await shareLargeFiles(workspace, { lfs: keptLargeFiles(files) }, ref);
  }
  const refs = shelves.map((name) => campaignRef(state, name));
  // The best source comes last, so that its refs win.
  for (const source of [...sourcesOf(state, files).toReversed(), ...further])
    await fetchRefs(
      repo,
      source,
      refs.map((ref) => `+${ref}:${ref}`),
    );
  const { text } = await git(repo, ['for-each-ref', '--format=%(objectname)', ...refs]);
  if (text) await fetchLargeFiles(state, files, text.split('\n'));
}

/** A runner that died shelved nothing, and a person may have edited the files of one that ended. Gives the new refs, or null if the workspace is no longer the lane's. */
async function shelveFiles(state: LaneState, workspace: WorkspaceFolders): Promise<string[] | null> {
  const { lane } = state;
  const { id, repo } = state.start;
  const holdsFiles = (): boolean => isCloned(workspace) && holdsFilesOf(workspace, id);
  if (!holdsFiles()) return null;
  using lease = await takeLease(workspace.lease, 3000);
  if (!holdsFiles()) return null;
  if (!lease) throw new BelayError('wrong_state', `${workspace.tree} is in use. Try again in a moment.`);
  await ensureClone(workspace);
  const found = await snapshotOf(workspace, state).catch((error: unknown) => {
    throw new BelayError(
      'environment',
      `The uncommitted files in ${workspace.tree} could not be saved, so nothing has been changed. Mend that, or empty the folder if you do not want them.\n${messageOf(error)}`,
    );
  });
  const isWork = filesAreWork(lane) || found === lane.tree;
  const trees = isWork ? { unfinished: found } : { unfinished: lane.tree, [`rescued/${state.seq}`]: found };
  const identity = await commitIdentity(repo);
  const parent = lane.base?.head.commit ?? lane.behind?.workspaceTip ?? state.head.commit;
  // An idle lane's files may be those of any earlier commit.
  const committed = [state.start, ...state.commits].map(({ tree }) => tree);
  const parentTree = await resolveRef(workspace.gitDir, `${parent}^{tree}`);
  const saved: string[] = [];
  for (const [name, tree] of Object.entries(trees)) {
    if (committed.includes(tree) || tree === parentTree || !(await resolveRef(workspace.gitDir, tree))) continue;
    const draft = {
      tree,
      parents: [parentTree ? parent : state.start.base_commit],
      message: 'Unfinished work',
      identity,
    };
    await setRef(workspace.gitDir, laneRef(state, name), await writeCommit(workspace.gitDir, draft));
    saved.push(laneRef(state, name));
  }
  return saved;
}

async function snapshotOf(workspace: WorkspaceFolders, { start: { base_commit } }: CampaignState): Promise<string> {
  const gitFeatures = await findGitFeatures(
    workspace.repo,
    base_commit,
    await listPaths(workspace.gitDir, base_commit),
  );
  await using sandbox = await (await import('#main/system/sandbox/native.ts')).openSandbox();
  await using workTree = new WorkTree(sandbox, workspace, gitFeatures);
  return await workTree.snapshot();
}
