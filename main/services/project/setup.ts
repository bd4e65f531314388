import { ensureClone, isCloned } from '#main/runtime/workspace/clone.ts';
import { hooks } from '#main/runtime/workspace/hooks.ts';
import { knownWorkspaces, numberedWorkspace, workspacesFolder } from '#main/runtime/workspace/layout.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { claim, claimant } from '#main/runtime/workspace/pool.ts';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { tryLease } from '#main/system/files/lease.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { installSandbox } from '#main/system/sandbox/install.ts';
import { projectFolder } from '#main/system/store/home.ts';
import type { SetupResult } from '#shared/api/terminal.ts';
import { commandsAt, lacksTestCommand } from './commands.ts';
import { projectSettings } from './open.ts';
import { shortcutPaths, writeShortcuts } from './shortcut.ts';
import { settingSources } from './sources.ts';

/** Makes the first workspace, or refreshes those that exist. It only reads the user's repository. */
export async function setUpProject(repo: string, dryRun: boolean, folder?: string): Promise<SetupResult> {
  const project = projectSettings(repo, folder);
  const base = await resolveBase(repo);
  const first = numberedWorkspace(repo, 1);
  const result: SetupResult = {
    dry_run: dryRun,
    repo,
    ...(folder && { folder }),
    base: base.branch,
    workspace: first.tree,
    created: !isCloned(first),
    state: projectFolder(repo),
    hooks: Object.keys(hooks),
    shortcuts: shortcutPaths(),
    commands: await commandsAt(repo, project, base),
    sources: await settingSources(repo, project, base),
    lacks_test_command: await lacksTestCommand(repo, project, base),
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
  await using workspace = await openWorkspace({ repo, project, commit: base.commit });
  await workspace.startFrom(base, null);
  claim(workspace.folders, null);
  return result;
}
