import { lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { listPaths } from '../git/objects.ts';
import { fetchRefs, setRef, treeOf } from '../git/refs.ts';
import type { Base } from '../git/repository.ts';
import { linkProgram } from '../platform/shell.ts';
import type { Surroundings } from '../sandbox/policies.ts';
import { findRegistries } from '../sandbox/registries.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { findToolchain } from '../sandbox/toolchain.ts';
import { loadSettings, type ProjectSettings } from '../settings/load.ts';
import { isInside } from '../store/files.ts';
import { makePrivateFolder } from '../store/paths.ts';
import { acquireWorkspace } from './pool.ts';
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
  const { setup, test, checks } = project.settings.commands;
  const measuring = Object.values(project.research).flatMap(({ measure, holdout = '' }) => [measure, holdout]);
  const toolchain = await findToolchain(repo, [setup ?? '', test ?? '', ...checks, ...measuring, ...tools]);
  const [registries, { openSandbox }] = await Promise.all([
    listPaths(repo, commit).then((paths) => findRegistries(toolchain, paths)),
    import('../sandbox/native.ts'),
  ]);
  const sandbox = await openSandbox();
  const workspace = await acquireWorkspace(repo, own).catch(async (error: unknown) => {
    await sandbox[Symbol.asyncDispose]();
    throw error;
  });
  rmSync(workspace.bin, { recursive: true });
  makePrivateFolder(workspace.bin);
  for (const [name, program] of Object.entries(toolchain.links)) linkProgram(program, join(workspace.bin, name));
  return {
    sandbox,
    workspace,
    toolchain,
    registries,
    grants: project.grants,
    workTree: new WorkTree(sandbox, workspace),
    async [Symbol.asyncDispose]() {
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

/** Brings in the files that `copy` names, such as `.env`, and keeps them out of commits. */
export async function copyGrantedFiles({ workspace: { repo }, grants, workTree }: Site): Promise<void> {
  if (grants.copy.length === 0) return;
  const paths = (await glob(grants.copy, { cwd: repo, dot: true })).filter((path) => isInside(repo, join(repo, path)));
  const plain = paths.filter((path) => lstatSync(realpathSync(join(repo, path))).isFile());
  workTree.exclude(plain);
  for (const path of plain) await workTree.place(path, readFileSync(join(repo, path)));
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
