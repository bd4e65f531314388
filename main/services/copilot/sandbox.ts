import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { detectCommands } from '#main/runtime/toolchains/detect.ts';
import { findRegistries } from '#main/runtime/toolchains/registries.ts';
import { rehearseWalls, requireWalls } from '#main/runtime/workspace/canary.ts';
import { findGitFeatures, type GitFeatures } from '#main/runtime/workspace/external-files.ts';
import { workspaceAt, type WorkspaceFolders } from '#main/runtime/workspace/layout.ts';
import { agentPolicy, type AgentNeeds, type PolicyInputs } from '#main/runtime/workspace/policies.ts';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { filesAt } from '#main/system/git/objects.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { lendNode } from '#main/system/sandbox/own-node.ts';
import type { Policy, Sandbox } from '#main/system/sandbox/sandbox.ts';
import { toolsMentioned } from '#main/system/sandbox/tool-mentions.ts';
import { findToolchain, layLinks } from '#main/system/sandbox/toolchain.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { belayHome, projectFolder } from '#main/system/store/home.ts';
import { findGitControls, type GitControls } from './git-controls.ts';
import { outsideProgram, outsideScript } from './outside.ts';

/** An agent's sandbox, around the user's own checkout. */
export interface CheckoutSandbox extends AsyncDisposable {
  sandbox: Sandbox;
  policy: Policy;
  /** Belay writes here, and the agent can only read. */
  resultsFolder: string;
}

const noGitFeatures: GitFeatures = {
  gitLfs: null,
  lfsStores: [],
  submoduleNames: null,
  promisor: null,
  unconverted: [],
};

/** The same tools and registries as a campaign's agent has. Copilot also works where there is no commit yet. */
async function findTools(
  repo: string,
  project: ProjectSettings,
): Promise<Pick<PolicyInputs, 'toolchain' | 'registries' | 'gitFeatures'>> {
  const commit = await resolveRef(repo, 'HEAD');
  const files = commit ? await filesAt(repo, commit) : null;
  const commands = files && (await detectCommands(project.settings.commands, files));
  const lines = commands ? [commands.setup ?? '', commands.test ?? '', ...commands.checks] : [];
  const toolchain = await findToolchain(repo, files ? await toolsMentioned(lines, files) : []);
  const [registries, gitFeatures] = await Promise.all([
    findRegistries(toolchain, files?.paths ?? []),
    // A missing git-lfs refuses a campaign, and is no reason to refuse a conversation.
    commit && files ? findGitFeatures(repo, commit, files.paths).catch(() => noGitFeatures) : noGitFeatures,
  ]);
  return { toolchain, registries, gitFeatures };
}

/** The folders between the checkout and a path in it. */
function foldersAbove(path: string, repo: string): string[] {
  const above = dirname(path);
  return above === repo || !isInside(repo, above) ? [] : [...foldersAbove(above, repo), above];
}

function checkoutPolicy(inputs: PolicyInputs, needs: AgentNeeds, controls: GitControls): Policy {
  const { repo } = inputs.folders;
  // The agent's settings in the repository stay in sight, since a hidden file would look deleted. The user is asked about them.
  const policy = agentPolicy(inputs, { ...needs, hidden: [] });
  return {
    ...policy,
    read: [...policy.read, controls.commonDir].filter((path) => !isInside(repo, path)),
    // A folder that is mounted cannot be renamed, so none above a protected path can be swapped for another.
    write: [...policy.write, ...controls.inCheckout.flatMap((path) => foldersAbove(path, repo))],
    readOnly: controls.inCheckout,
    hidden: [...policy.hidden.filter((path) => path !== repo), ...(isInside(repo, belayHome()) ? [belayHome()] : [])],
  };
}

export async function openCheckoutSandbox(
  repo: string,
  project: ProjectSettings,
  needs: AgentNeeds,
): Promise<CheckoutSandbox> {
  const [tools, controls, { openSandbox }] = await Promise.all([
    findTools(repo, project),
    findGitControls(repo),
    import('#main/system/sandbox/native.ts'),
  ]);
  const kept = makePrivateFolder(join(projectFolder(repo), 'copilot'));
  const sandbox = await openSandbox();
  const own = mkdtempSync(join(kept, 'run-'));
  const dispose = async (): Promise<void> => {
    await sandbox[Symbol.asyncDispose]();
    await rm(own, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
  };
  try {
    // The home lasts, since the agent keeps its record of each conversation there.
    const folders: WorkspaceFolders = {
      ...workspaceAt(repo, join(own, 'w')),
      tree: repo,
      gitDir: controls.gitDir,
      agentHome: join(kept, 'home'),
      store: join(kept, 'store'),
    };
    const { bin, brief, scratch, agentHome, agentScratch, store } = folders;
    for (const folder of [bin, brief, scratch, agentHome, agentScratch, store]) makePrivateFolder(folder);
    tools.toolchain.standIns[outsideProgram] = outsideScript(brief);
    layLinks(tools.toolchain, bin);
    if (!tools.toolchain.programs.node && project.ownNode) tools.toolchain.read.push(lendNode(bin));
    const policy = checkoutPolicy(
      { ...tools, folders, grants: project.grants, memoryBytes: project.memoryBytes, workTree: { submodules: [] } },
      needs,
      controls,
    );
    requireWalls(await rehearseWalls(sandbox, policy, folders));
    return { sandbox, policy, resultsFolder: brief, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}
