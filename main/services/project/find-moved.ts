import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git } from '#main/system/git/git.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import { isInside } from '#main/system/platform/folders.ts';
import {
  allProjectFolders,
  campaignsIn,
  findCampaign,
  listCampaigns,
  readRecordedSummary,
  readState,
} from '#main/system/store/campaigns.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { gitDirOf, identityOf, isSameRepository, storedIdentity, type Identity } from './identity.ts';

/** The path that this repository had when Belay last knew it, if its state is still kept under that. */
export async function formerPathOf(repo: string): Promise<string | null> {
  const now = await identityOf(repo);
  for (const project of allProjectFolders().filter((it) => it !== projectFolder(repo))) {
    const stored = storedIdentity(project);
    if (
      stored &&
      now &&
      projectFolder(stored.repo) === project &&
      isSameRepository(stored, now) &&
      !(await isStillAt(stored))
    )
      return stored.repo;
    const former = !stored && (await unmarkedFormerPath(project, repo));
    if (former) return former;
  }
  return null;
}

/** A copy that was made with hard links, or a second mount of the disk, has even the same inode. */
async function isStillAt({ repo, mark }: Identity): Promise<boolean> {
  return holdsRepository(repo) && (await identityOf(repo).catch(() => null))?.mark === mark;
}

/** A link that was left in its place does not count. */
export function holdsRepository(path: string): boolean {
  return existsSync(join(path, '.git')) && realpathSync(path) === path;
}

/** Release 0.1.0 left no mark, so everything else has to agree that this is the repository that has gone. */
async function unmarkedFormerPath(project: string, repo: string): Promise<string | null> {
  // A copy or a clone that was made since is younger than the state.
  if (statSync(await gitDirOf(repo)).birthtimeMs > statSync(project).birthtimeMs) return null;
  const former = recordedPath(project);
  if (!former || projectFolder(former) !== project || holdsRepository(former)) return null;
  const { campaigns } = listCampaigns(former);
  const lastStart = Math.max(...campaigns.map(({ ledger }) => statSync(ledger).birthtimeMs));
  if (!renamedSince(repo, former, lastStart)) return null;
  const { text } = await git(repo, ['config', '--get-regexp', String.raw`^remote\..*\.url$`], { expect: [1] });
  if (text.split('\n').some((line) => line.replace(/\/(\.|\.git)?$/, '').endsWith(former))) return null;
  for (const { id } of campaigns)
    if (await resolveRef(repo, readState(findCampaign(id)).start.base_commit)) return former;
  return null;
}

function recordedPath(project: string): string | null {
  for (const files of campaignsIn(project)) {
    try {
      return readRecordedSummary(files).campaign.repo;
    } catch {
      // A damaged ledger is reported where its campaign is listed.
    }
  }
  return null;
}

/** Renaming a folder sets its change time. So does much else, but an untouched second clone is ruled out. */
function renamedSince(folder: string, former: string, time: number): boolean {
  if (isInside(folder, former) || dirname(folder) === folder) return false;
  return statSync(folder).ctimeMs >= time || renamedSince(dirname(folder), former, time);
}
