import { dirname, join, relative, sep } from 'node:path';
import { followLinks } from '#main/system/files/folders.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { expandPath, loadUserConfig, projectKey } from '#main/system/settings/load.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { BelayError } from '#shared/errors.ts';
import { workspacesFolder } from '../workspace/layout.ts';

/** The folder that a `knowledge` setting names. With none, it is in Belay's home. */
export function resolveFolder(repo: string, setting: string | null | undefined): string {
  const folder = followLinks(setting ? expandPath(setting, repo) : join(projectFolder(repo), 'knowledge'));
  if (!isInside(workspacesFolder(repo), folder)) return folder;
  throw new BelayError(
    'bad_settings',
    `${folder} is in a workspace, where an agent could promote its own cards. Choose another folder as this project’s \`knowledge\`.`,
  );
}

export function knowledgeFolder(repo: string): string {
  const user = loadUserConfig();
  return resolveFolder(repo, user.projects?.[projectKey(user, repo) ?? repo]?.knowledge);
}

/** As git spells it. Null for a path outside the repository. */
export function pathInRepository(repo: string, path: string): string | null {
  return isInside(repo, path) ? relative(repo, path).split(sep).join('/') : null;
}

/** Tells whether a path of the repository would be read as a card once it is merged. */
export function cardMatcher(repo: string): (path: string) => boolean {
  try {
    const folder = knowledgeFolder(repo);
    return (path) => /\.md$/i.test(path) && dirname(join(repo, path)) === folder;
  } catch {
    // A mistake in the settings must not keep a person from reading a branch.
    return () => false;
  }
}
