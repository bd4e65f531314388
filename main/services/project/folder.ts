import { realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { hasOwnTests } from '#main/runtime/toolchains/detect.ts';
import { isManifest } from '#main/runtime/toolchains/index.ts';
import { isFile } from '#main/system/files/folders.ts';
import { filesAt } from '#main/system/git/objects.ts';
import { filesIn } from '#main/system/git/project-folder.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { fromLaunchDirectory } from '#main/system/platform/launch-directory.ts';

/**
 * The folder of the project that `start` is in, or '' for the repository's top. That is the nearest with a belay.toml.
 * With none, it is the outermost that has a manifest and tests, since a monorepo's packages are installed from there.
 */
export async function findProjectFolder(repo: string, start: string): Promise<string> {
  const real = realpathSync(fromLaunchDirectory(start));
  if (real === repo || !isInside(repo, real)) return '';
  const names = relative(repo, real).split(sep);
  const onTheWay = ['', ...names.map((_, at) => names.slice(0, at + 1).join('/'))];
  const configured = onTheWay.findLast((folder) => isFile(join(repo, folder, 'belay.toml')));
  if (configured !== undefined) return configured;
  const head = await resolveRef(repo, 'HEAD');
  if (!head) return '';
  const files = await filesAt(repo, head);
  const isOwnManifest = (path: string): boolean =>
    !path.includes('/') && (isManifest(path) || /^(GNUm|[Mm])akefile$/.test(path));
  const projects = onTheWay.filter((folder) => filesIn(files, folder).paths.some(isOwnManifest));
  for (const folder of projects) if (await hasOwnTests(filesIn(files, folder))) return folder;
  return projects[0] ?? '';
}
