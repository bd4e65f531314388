import type { Commands } from '#shared/settings.ts';
import { filesAt } from '../git/objects.ts';
import { resolveBase, type Base } from '../git/repository.ts';
import { detectCommands } from '../settings/detect.ts';
import { installSandbox } from '../sandbox/install.ts';
import { loadSettings, type ProjectSettings } from '../settings/load.ts';
import { tryLease } from '../store/lease.ts';
import { makePrivateFolder, projectFolder } from '../store/paths.ts';
import { ensureClone, isCloned } from './clone.ts';
import { hooks } from './hooks.ts';
import { knownWorkspaces, numberedWorkspace, workspacesFolder } from './layout.ts';
import { claim, claimant } from './pool.ts';
import { shortcutPaths, writeShortcuts } from './shortcut.ts';
import { openSite, startFromBase } from './site.ts';

export interface SetupResult {
  dry_run: boolean;
  repo: string;
  base: string;
  workspace: string;
  /** False when the workspace was there already. */
  created: boolean;
  state: string;
  hooks: string[];
  shortcuts: string[];
  commands: Commands;
}

export async function commandsAt(repo: string, { settings }: ProjectSettings, { commit }: Base): Promise<Commands> {
  return detectCommands(settings.commands, await filesAt(repo, commit));
}

/** Makes the first workspace, or refreshes those that exist. It only reads the user's repository. */
export async function setUpProject(repo: string, dryRun: boolean): Promise<SetupResult> {
  const project = loadSettings(repo);
  const base = await resolveBase(repo);
  const first = numberedWorkspace(repo, 1);
  const result: SetupResult = {
    dry_run: dryRun,
    repo,
    base: base.branch,
    workspace: first.tree,
    created: !isCloned(first),
    state: projectFolder(repo),
    hooks: Object.keys(hooks),
    shortcuts: shortcutPaths(),
    commands: await commandsAt(repo, project, base),
  };
  if (dryRun) return result;
  await installSandbox();
  writeShortcuts();
  for (const folder of [result.state, workspacesFolder(repo)]) makePrivateFolder(folder);
  for (const workspace of knownWorkspaces(repo).filter(isCloned)) {
    using lease = tryLease(workspace.lease);
    if (lease) await ensureClone(workspace);
  }
  if (!result.created && claimant(first) !== null) return result;
  await using site = await openSite({ repo, project, commit: base.commit });
  await startFromBase(site, base, null);
  claim(site.workspace, null);
  return result;
}
