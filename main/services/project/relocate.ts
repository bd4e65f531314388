import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { noWorkspace, workspacesFolder } from '#main/runtime/workspace/layout.ts';
import { moveWorkspaces } from '#main/runtime/workspace/move.ts';
import { isFolder, namesIn } from '#main/system/files/folders.ts';
import { isLeased, takeLease } from '#main/system/files/lease.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { renameProject } from '#main/system/settings/edit.ts';
import { campaignsIn } from '#main/system/store/campaigns.ts';
import { belayHome, projectFolder } from '#main/system/store/home.ts';
import { advise } from '#shared/advice.ts';
import { onCampaign } from '#shared/wording/remedies.ts';
import { identityFile, markRepository, ownIdentity, storeIdentity } from './identity.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { moveRecentProject } from '#main/system/store/projects.ts';
import { BelayError } from '#shared/errors.ts';

/**
 * Gives `repo` all that Belay kept for it at its `former` path: campaigns, workspaces, knowledge and grants. Each step
 * can be repeated, and the state's folder moves last, so the next command finishes a move that was cut short.
 */
export async function relocate(former: string, repo: string): Promise<void> {
  using lease = await takeLease(join(belayHome(), 'leases', 'relocating'), 30_000);
  if (!lease)
    throw new BelayError('wrong_state', 'Another command is taking over a moved repository. Try again after it.');
  const [from, to] = [projectFolder(former), projectFolder(repo)];
  const running = campaignsIn(from).find((files) => isLeased(files.lease));
  if (running) throw stillRunning(basename(running.folder), former);
  renameProject(former, repo);
  moveRecentProject(former, repo);
  if (!existsSync(from)) return;

  storeIdentity(from, { ...(await ownIdentity(repo)), repo: former });
  const workspaces = await moveWorkspaces(former, repo);
  const follow = (path: string, old: string, now: string): string =>
    isInside(old, path) ? join(now, relative(old, path)) : path;
  for (const files of campaignsIn(from)) {
    using ledger = await Ledger.open(files).catch(unlessDamaged);
    if (ledger === null) throw stillRunning(basename(files.folder), former);
    if (!ledger || ledger.state.start.repo === repo) continue;
    const { lanes, report } = ledger.state;
    ledger.append({
      type: 'moved',
      repo,
      workspaces: lanes.map(({ workspace }) =>
        workspace === noWorkspace(former) ? noWorkspace(repo) : follow(workspace, workspacesFolder(former), workspaces),
      ),
      report: report && follow(report, from, to),
    });
  }
  moveInto(from, to);
  await markRepository(repo);
}

const stillRunning = (id: string, former: string): BelayError =>
  new BelayError(
    'wrong_state',
    advise`This repository has moved from ${former}, where ${id} is still at work. ${onCampaign(id, `Stop it with \`belay stop ${id}\``, 'Stop it')}, then try again.`,
  );

/** A ledger that cannot be opened moves as it is, and must not hold the others back. */
function unlessDamaged(error: unknown): undefined {
  if (error instanceof BelayError && error.code === 'bad_ledger') return undefined;
  throw error;
}

/** Belay may have been used at the new path already. Where both have a file, the newer place's stays. */
function moveInto(from: string, to: string): void {
  if (!existsSync(to)) return renameSync(from, to);
  // The identity goes last, since it is what finds a move that was cut short.
  const names = isFolder(from) && isFolder(to) ? namesIn(from) : [];
  for (const name of names.filter((it) => it !== identityFile)) moveInto(join(from, name), join(to, name));
  rmSync(from, { recursive: true });
}
