import { filesAt } from '#main/system/git/objects.ts';
import { fetchRefs, setRef, treeOf } from '#main/system/git/refs.ts';
import type { Base } from '#main/system/git/repository.ts';
import { lendNode } from '#main/system/sandbox/own-node.ts';
import { findRegistries } from '#main/system/sandbox/registries.ts';
import type { Sandbox } from '#main/system/sandbox/sandbox.ts';
import { toolsMentioned } from '#main/system/sandbox/tool-mentions.ts';
import { findToolchain, layLinks } from '#main/system/sandbox/toolchain.ts';
import { detectCommands } from '#main/system/settings/detect.ts';
import { loadSettings, type ProjectSettings } from '#main/system/settings/load.ts';
import { findCampaign } from '#main/system/store/campaign-folders.ts';
import { copyGrantedFiles } from './copies.ts';
import { findGitFeatures, keepLineEndings, keptLargeFiles } from './external-files.ts';
import { workspaceAt } from './layout.ts';
import type { PolicyInputs } from './policies.ts';
import { acquireWorkspace } from './pool.ts';
import { WorkTree } from './work-tree.ts';

/** A held workspace with an open sandbox: all that it takes to run something there. */
export interface SandboxedWorkspace extends PolicyInputs, AsyncDisposable {
  sandbox: Sandbox;
  workTree: WorkTree;
}

export interface WorkspaceRequest {
  repo: string;
  project: ProjectSettings;
  /** A commit of the user's repository that shows which package managers the project uses. */
  commit: string;
  /** More command lines whose tools the sandbox needs. */
  tools?: string[];
  own?: { id: string; tree: string };
}

export async function openWorkspace({
  repo,
  project,
  commit,
  tools = [],
  own,
}: WorkspaceRequest): Promise<SandboxedWorkspace> {
  const files = await filesAt(repo, commit);
  const { setup, test, checks } = await detectCommands(project.settings.commands, files);
  const measuring = Object.values(project.research).flatMap(({ measure, holdout = '' }) => [measure, holdout]);
  const mentioned = await toolsMentioned([setup ?? '', test ?? '', ...checks, ...measuring, ...tools], files);
  const toolchain = await findToolchain(repo, mentioned);
  const [registries, gitFeatures, { openSandbox }] = await Promise.all([
    findRegistries(toolchain, files.paths),
    findGitFeatures(repo, commit, files.paths),
    import('#main/system/sandbox/native.ts'),
  ]);
  if (own) gitFeatures.lfsStores.push(keptLargeFiles(findCampaign(own.id)), workspaceAt(repo, own.tree).lfs);
  const sandbox = await openSandbox();
  const folders = await acquireWorkspace(repo, own).catch(async (error: unknown) => {
    await sandbox[Symbol.asyncDispose]();
    throw error;
  });
  layLinks(toolchain, folders.bin);
  if (!toolchain.programs.node && project.ownNode) toolchain.read.push(lendNode(folders.bin));
  keepLineEndings(folders, gitFeatures);
  const workTree = new WorkTree(sandbox, folders, gitFeatures);
  return {
    sandbox,
    folders,
    toolchain,
    registries,
    grants: project.grants,
    gitFeatures,
    workTree,
    async [Symbol.asyncDispose]() {
      await workTree[Symbol.asyncDispose]();
      folders[Symbol.dispose]();
      await sandbox[Symbol.asyncDispose]();
    },
  };
}

/** Puts a new branch, or a detached HEAD, at the base's commit, and returns that commit's tree. */
export async function startFromBase(workspace: SandboxedWorkspace, base: Base, branch: string | null): Promise<string> {
  const { gitDir, repo } = workspace.folders;
  await fetchRefs(gitDir, repo, [`+${base.commit}:refs/remotes/origin/${base.branch}`]);
  const [tree] = await Promise.all([
    treeOf(gitDir, base.commit),
    branch && setRef(gitDir, `refs/heads/${branch}`, base.commit),
  ]);
  workspace.workTree.resetExcludes();
  await workspace.workTree.scrub(tree, { ignored: false });
  workspace.workTree.attach(branch ? { branch } : { commit: base.commit });
  await copyGrantedFiles(workspace);
  return tree;
}

/** Takes in the hosts that the user has allowed or withdrawn since the workspace was opened. True if there are any. */
export function refreshHosts(workspace: SandboxedWorkspace): boolean {
  try {
    const { hosts } = loadSettings(workspace.folders.repo).grants;
    const changed = hosts.join() !== workspace.grants.hosts.join();
    workspace.grants = { ...workspace.grants, hosts };
    return changed;
  } catch {
    // A settings file that is being edited must not end the night.
    return false;
  }
}
