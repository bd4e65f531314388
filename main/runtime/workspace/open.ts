import { isFile, namesIn } from '#main/system/files/folders.ts';
import { filesAt } from '#main/system/git/objects.ts';
import { completeCommit, promisorOf } from '#main/system/git/partial-clone.ts';
import { filesIn } from '#main/system/git/project-folder.ts';
import { lendNode } from '#main/system/sandbox/own-node.ts';
import { toolsMentioned } from '#main/system/sandbox/tool-mentions.ts';
import { findToolchain, layLinks } from '#main/system/sandbox/toolchain.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { cancelJobsIn } from '#main/system/slurm/spool.ts';
import { findCampaign } from '#main/system/store/campaigns.ts';
import { BelayError } from '#shared/errors.ts';
import { defaultFileMb } from '#shared/schemas/settings.ts';
import { detectChecks, detectCommands } from '../toolchains/detect.ts';
import { findRegistries, pinTools } from '../toolchains/registries.ts';
import { findGitFeatures, keepLineEndings, keptLargeFiles } from './external-files.ts';
import { writeGitDefaults } from './git-defaults.ts';
import { workspaceAt, type WorkspaceFolders } from './layout.ts';
import { dropWhatMoved } from './move.ts';
import { noNeeds, type AgentNeeds } from './policies.ts';
import { acquireWorkspace, claimant } from './pool.ts';
import { SandboxedWorkspace } from './sandboxed-workspace.ts';
import { programsInTests } from './test-programs.ts';
import { mirrorUserRefs } from './user-refs.ts';

export interface WorkspaceRequest {
  repo: string;
  project: ProjectSettings;
  /** A commit of the user's repository that shows which package managers the project uses. */
  commit: string;
  /** More command lines whose tools the sandbox needs. */
  tools?: string[];
  /** Those of the agent that is to work there, since they widen the sandbox that the canary has to try. */
  needs?: AgentNeeds;
  /** The campaign that is being resumed, and the work tree that it had. */
  own?: { id: string; tree: string; isInGate?: boolean };
}

/** Leases a workspace and opens its sandbox. It throws unless the canary finds every required wall standing. */
export async function openWorkspace({
  repo,
  project,
  commit,
  tools = [],
  needs = noNeeds,
  own,
}: WorkspaceRequest): Promise<SandboxedWorkspace> {
  const { settings } = project;
  const promisor = await promisorOf(repo);
  if (promisor) await completeCommit(repo, promisor, commit);
  const [allFiles, startedByTests] = await Promise.all([
    filesAt(repo, commit),
    programsInTests(repo, commit, settings),
  ]);
  const files = filesIn(allFiles, settings.folder);
  if (settings.folder && files.paths.length === 0)
    throw new BelayError(
      'no_commits',
      `Nothing in ${settings.folder} is committed, so a workspace would not have it. Commit the project first.`,
    );
  const { setup, test, checks } = await detectCommands(project.settings.commands, files);
  const measuring = Object.values(project.research).flatMap(({ measure, holdout = '' }) => [measure, holdout]);
  const linters = settings.detect_checks ? await detectChecks(files) : [];
  const serving = Object.values(settings.services ?? {}).flatMap(({ command, ready }) => [command, ready]);
  const mentioned = await toolsMentioned(
    [setup ?? '', test ?? '', ...checks, ...linters, ...measuring, ...serving, ...tools],
    files,
  );
  const toolchain = await findToolchain(repo, [...mentioned, ...startedByTests]);
  await pinTools(toolchain, files);
  const [registries, gitFeatures, { openSandbox }] = await Promise.all([
    findRegistries(toolchain, files.paths),
    findGitFeatures(repo, commit, allFiles.paths, promisor),
    import('#main/system/sandbox/native.ts'),
  ]);
  if (own) gitFeatures.lfsStores.push(keptLargeFiles(findCampaign(own.id)), workspaceAt(repo, own.tree).lfs);
  const sandbox = await openSandbox();
  const folders = await acquireWorkspace(repo, own).catch(async (error: unknown) => {
    await sandbox[Symbol.asyncDispose]();
    throw error;
  });

  const workspace = new SandboxedWorkspace(
    sandbox,
    folders,
    {
      toolchain,
      registries,
      gitFeatures,
      grants: project.grants,
      memoryBytes: project.memoryBytes,
    },
    settings,
  );
  try {
    const layTools = (): void => {
      layLinks(toolchain, folders.bin);
      if (!toolchain.programs.node && project.ownNode) toolchain.read.push(lendNode(folders.bin));
    };
    const isLent = !!project.slurm && !!own?.isInGate && hasJobsOf(own.id, folders);
    if (!isLent) {
      await cancelJobsIn(folders.jobs);
      layTools();
    }
    keepLineEndings(folders, gitFeatures);
    await Promise.all([mirrorUserRefs(folders, promisor !== null), writeGitDefaults(folders)]);
    await workspace.rules.adopt();
    workspace.workTree.limitFiles(project.settings.limits.file_mb ?? defaultFileMb);
    await workspace.requireWalls(needs);
    if (isLent)
      workspace.takeBack = () => {
        workspace.takeBack = undefined;
        layTools();
        return workspace.discardLeftWrites();
      };
    else await workspace.discardLeftWrites();
    await dropWhatMoved(workspace.workTree);
    return workspace;
  } catch (error) {
    await workspace[Symbol.asyncDispose]();
    throw error;
  }
}

function hasJobsOf(campaignId: string, folders: WorkspaceFolders): boolean {
  return claimant(folders) === campaignId && namesIn(folders.jobs).length > 0 && !isFile(folders.moved);
}
