import { lendNode } from '../demo/node.ts';
import { isDemoRepository } from '../demo/project.ts';
import { filesAt } from '../git/objects.ts';
import { fetchRefs, setRef, treeOf } from '../git/refs.ts';
import type { Base } from '../git/repository.ts';
import type { Surroundings } from '../sandbox/policies.ts';
import { findRegistries } from '../sandbox/registries.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { toolsMentioned } from '../sandbox/tool-mentions.ts';
import { findToolchain, layLinks } from '../sandbox/toolchain.ts';
import { detectCommands } from '../settings/detect.ts';
import { loadSettings, type ProjectSettings } from '../settings/load.ts';
import { findCampaign } from '../store/campaign-folders.ts';
import { copyGrantedFiles } from './copies.ts';
import { workspaceAt } from './layout.ts';
import { acquireWorkspace } from './pool.ts';
import { findTraits, keepLineEndings, keptLargeFiles } from './supplies.ts';
import { WorkTree } from './work-tree.ts';

/** A held workspace with an open sandbox: all that it takes to run something there. */
export interface Site extends Surroundings, AsyncDisposable {
  sandbox: Sandbox;
  workTree: WorkTree;
}

export interface SiteRequest {
  repo: string;
  project: ProjectSettings;
  /** A commit of the user's repository that shows which package managers the project uses. */
  commit: string;
  /** More command lines whose tools the sandbox needs. */
  tools?: string[];
  own?: { id: string; tree: string };
}

export async function openSite({ repo, project, commit, tools = [], own }: SiteRequest): Promise<Site> {
  const files = await filesAt(repo, commit);
  const { setup, test, checks } = await detectCommands(project.settings.commands, files);
  const measuring = Object.values(project.research).flatMap(({ measure, holdout = '' }) => [measure, holdout]);
  const mentioned = await toolsMentioned([setup ?? '', test ?? '', ...checks, ...measuring, ...tools], files);
  const toolchain = await findToolchain(repo, mentioned);
  const [registries, traits, { openSandbox }] = await Promise.all([
    findRegistries(toolchain, files.paths),
    findTraits(repo, commit, files.paths),
    import('../sandbox/native.ts'),
  ]);
  if (own) traits.lfsStores.push(keptLargeFiles(findCampaign(own.id)), workspaceAt(repo, own.tree).lfs);
  const sandbox = await openSandbox();
  const workspace = await acquireWorkspace(repo, own).catch(async (error: unknown) => {
    await sandbox[Symbol.asyncDispose]();
    throw error;
  });
  layLinks(toolchain, workspace.bin);
  if (!toolchain.programs.node && isDemoRepository(repo)) toolchain.read.push(lendNode(workspace.bin));
  keepLineEndings(workspace, traits);
  const workTree = new WorkTree(sandbox, workspace, traits);
  return {
    sandbox,
    workspace,
    toolchain,
    registries,
    grants: project.grants,
    traits,
    workTree,
    async [Symbol.asyncDispose]() {
      await workTree[Symbol.asyncDispose]();
      workspace[Symbol.dispose]();
      await sandbox[Symbol.asyncDispose]();
    },
  };
}

/** Puts a new branch, or a detached HEAD, at the base's commit, and returns that commit's tree. */
export async function startFromBase(site: Site, base: Base, branch: string | null): Promise<string> {
  const { gitDir, repo } = site.workspace;
  await fetchRefs(gitDir, repo, [`+${base.commit}:refs/remotes/origin/${base.branch}`]);
  const [tree] = await Promise.all([
    treeOf(gitDir, base.commit),
    branch && setRef(gitDir, `refs/heads/${branch}`, base.commit),
  ]);
  site.workTree.resetExcludes();
  await site.workTree.scrub(tree, { ignored: false });
  site.workTree.attach(branch ? { branch } : { commit: base.commit });
  await copyGrantedFiles(site);
  return tree;
}

/** Takes in the hosts that the user has allowed or withdrawn since the site was opened. True if there are any. */
export function refreshHosts(site: Site): boolean {
  try {
    const { hosts } = loadSettings(site.workspace.repo).grants;
    const changed = hosts.join() !== site.grants.hosts.join();
    site.grants = { ...site.grants, hosts };
    return changed;
  } catch {
    // A settings file that is being edited must not end the night.
    return false;
  }
}
