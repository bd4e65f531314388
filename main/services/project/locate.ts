import { existsSync } from 'node:fs';
import { followLinks } from '#main/system/files/folders.ts';
import { findRepository } from '#main/system/git/repository.ts';
import { fromLaunchDirectory } from '#main/system/platform/launch-directory.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { markRepository, storedIdentity } from './identity.ts';
import { BelayError } from '#shared/errors.ts';
import { formerPathOf, holdsRepository } from './find-moved.ts';

/** The top folder of the repository around `folder`. If that has moved, all that Belay keeps for it follows first. */
export async function locateRepository(folder: string): Promise<string> {
  const repo = await findRepository(folder);
  const former = await formerPathOf(repo);
  if (former) await (await import('./relocate.ts')).relocate(former, repo);
  // Another clone at the same path reads the state, but takes it over only by starting a campaign.
  const project = projectFolder(repo);
  if (existsSync(project) && storedIdentity(project)?.repo !== repo) await markRepository(repo);
  return repo;
}

/** A folder that was named must be in a repository. With none named, the current folder is tried, and need not be. */
export async function repositoryIfAny(folder?: string): Promise<string | undefined> {
  try {
    return await locateRepository(folder ?? '.');
  } catch (error) {
    if (folder === undefined && error instanceof BelayError && error.code === 'not_a_repository') return undefined;
    throw error;
  }
}

/** For a move that Belay cannot tell from a copy or a clone, such as a restored backup. Returns the former path. */
export async function relocateByHand(folder: string, repo: string): Promise<string> {
  const former = followLinks(fromLaunchDirectory(folder));
  if (holdsRepository(former)) {
    throw new BelayError(
      'wrong_state',
      `${former} is still a repository, and keeps its campaigns. Give the folder that this one was moved from.`,
    );
  }
  const [{ formerProjectKey }, { loadUserConfig }, { relocate }] = await Promise.all([
    import('#main/system/settings/edit.ts'),
    import('#main/system/settings/load.ts'),
    import('./relocate.ts'),
  ]);
  if (!existsSync(projectFolder(former)) && formerProjectKey(loadUserConfig(), former) === undefined)
    throw new BelayError(
      'usage',
      `Belay has nothing for ${former}. Give the folder that this repository was moved from.`,
    );
  await relocate(former, repo);
  return former;
}
