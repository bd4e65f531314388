import { campaignRef } from '#main/engine/director/commits.ts';
import { ensureClone, isCloned } from '#main/runtime/workspace/clone.ts';
import { findGitFeatures } from '#main/runtime/workspace/external-files.ts';
import { workspaceAt, type WorkspaceFolders } from '#main/runtime/workspace/layout.ts';
import { claimant } from '#main/runtime/workspace/pool.ts';
import { WorkTree } from '#main/runtime/workspace/work-tree.ts';
import { namesIn } from '#main/system/files/folders.ts';
import { takeLease } from '#main/system/files/lease.ts';
import { git } from '#main/system/git/git.ts';
import { listPaths, writeCommit } from '#main/system/git/objects.ts';
import { fetchRefs, resolveRef, setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { filesAreWork } from '#shared/ledger/lane.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { fetchLargeFiles, sourcesOf } from '../branch/fetch.ts';

const shelves = ['unfinished*', 'parked/*', 'rescued/*'];

/** Puts whatever a campaign never committed into the user's repository, under `refs/belay/<id>/`. Needs its lease. */
export async function keepUncommitted(state: CampaignState, files: CampaignFiles): Promise<void> {
  const { repo } = state.start;
  await shelveFiles(state, workspaceAt(repo, state.lanes[0].workspace));
  const refs = shelves.map((name) => campaignRef(state, name));
  // The best source comes last, so that its refs win.
  for (const source of sourcesOf(state, files).toReversed())
    await fetchRefs(
      repo,
      source,
      refs.map((ref) => `+${ref}:${ref}`),
    );
  const { text } = await git(repo, ['for-each-ref', '--format=%(objectname)', ...refs]);
  if (text) await fetchLargeFiles(state, files, text.split('\n'));
}

/** A runner that died shelved nothing, and a person may have edited the files of one that ended. */
async function shelveFiles(state: CampaignState, workspace: WorkspaceFolders): Promise<void> {
  const { id, repo } = state.start;
  const holdsFiles = (): boolean =>
    isCloned(workspace) && claimant(workspace) === id && namesIn(workspace.tree).length > 1;
  if (!holdsFiles()) return;
  using lease = await takeLease(workspace.lease, 3000);
  if (!holdsFiles()) return;
  if (!lease) throw new BelayError('wrong_state', `${workspace.tree} is in use. Try again in a moment.`);
  await ensureClone(workspace);
  const found = await snapshotOf(workspace, state).catch((error: unknown) => {
    throw new BelayError(
      'environment',
      `The uncommitted files in ${workspace.tree} could not be saved, so nothing has been changed. Mend that, or empty the folder if you do not want them.\n${messageOf(error)}`,
    );
  });
  const isWork = filesAreWork(state.lanes[0]) || found === state.lanes[0].tree;
  const trees = isWork ? { unfinished: found } : { unfinished: state.lanes[0].tree, [`rescued/${state.seq}`]: found };
  const identity = await commitIdentity(repo);
  const parent = state.lanes[0].behind?.workspaceTip ?? state.head.commit;
  const committed = [state.head.tree, await resolveRef(workspace.gitDir, `${parent}^{tree}`)];
  for (const [name, tree] of Object.entries(trees)) {
    if (committed.includes(tree) || !(await resolveRef(workspace.gitDir, tree))) continue;
    const draft = { tree, parents: [parent], message: 'Unfinished work', identity };
    await setRef(workspace.gitDir, campaignRef(state, name), await writeCommit(workspace.gitDir, draft));
  }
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
