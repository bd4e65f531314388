import { posix } from 'node:path';
import type { ProjectFiles } from '#main/system/files/project-files.ts';
import { withoutBom } from '#main/system/files/user-text.ts';
import { filesIn } from '#main/system/git/project-folder.ts';
import type { Commands } from '#shared/schemas/settings.ts';
import type { Detected, Ecosystem } from './ecosystem.ts';
import { ecosystems } from './index.ts';
import { folderOf, inFolder, joinParts, partsOf } from './shell.ts';

interface Project extends Detected {
  ecosystem: Ecosystem;
  folder: string;
}

const deepestProject = 3;
const notAProject =
  /(^|\/)(\..*|_.*|node_modules|vendor|third[-_]?party|ext(ern(al)?)?|deps|.*(examples?|samples?|demos?|fixtures?|templates?)|bench.*|fuzz.*|docs?|website|playground|testdata|tests?)(\/|$)/i;

/** Fills in the commands that the settings leave open. A repository with several projects runs them all. */
export async function detectCommands(
  configured: Commands,
  files: ProjectFiles,
  platform = process.platform,
): Promise<Commands> {
  const isOpen = configured.setup === null || configured.test === null;
  const projects = isOpen ? await findProjects(files, platform) : [];
  const setups = projects.flatMap(({ folder, setup }) =>
    setup ? (folder ? `(${inFolder(folder, setup)})` : setup) : [],
  );
  const tests = projects.flatMap(({ folder, tests }) => tests.map((test) => inFolder(folder, test)));
  return {
    setup: (configured.setup ?? setups.join(' && ')) || null,
    test: (configured.test ?? joinParts(tests)) || null,
    checks: configured.checks,
  };
}

/** The linters and type checkers that the project seems to use. */
export async function detectChecks(files: ProjectFiles, platform = process.platform): Promise<string[]> {
  const projects = await findProjects(files, platform);
  return [...new Set(projects.flatMap(({ folder, checks = [] }) => checks.map((check) => inFolder(folder, check))))];
}

/** Tells whether some detected command could run a test file, going by its language. */
export async function coveredByDetection(files: ProjectFiles): Promise<(path: string) => boolean> {
  const projects = (await findProjects(files, process.platform)).filter(({ tests }) => tests.length > 0);
  return (path) => projects.some(({ ecosystem }) => ecosystem.wraps || ecosystem.code.test(path));
}

/** Whether `next` runs all that `known` does, but for projects whose folder is gone. */
export function runsAllOf(next: string, known: string, paths: readonly string[]): boolean {
  const parts = partsOf(next);
  return partsOf(known).every((part) => {
    const { folder } = folderOf(part);
    return parts.includes(part) || (folder !== '' && !paths.some((path) => path.startsWith(`${folder}/`)));
  });
}

/** Whether the top folder is itself a project with a test command, and does not merely hold one. */
export async function hasOwnTests(files: ProjectFiles): Promise<boolean> {
  return (await findProjects(files, process.platform)).some(({ folder, tests }) => !folder && tests.length > 0);
}

async function findProjects(files: ProjectFiles, platform: NodeJS.Platform): Promise<Project[]> {
  const found: Project[] = [];
  for (const ecosystem of ecosystems) {
    for (const folder of ['', ...foldersOf(ecosystem, files.paths)]) {
      const isCovered = found.some(
        (other) =>
          other.ecosystem.code.source === ecosystem.code.source &&
          other.hasTests &&
          (other.folder === folder ||
            (!ecosystem.nests && (other.folder === '' || folder.startsWith(`${other.folder}/`)))),
      );
      const detected = isCovered ? null : await ecosystem.detect(asText(filesIn(files, folder)), platform);
      if (detected && (folder === '' || detected.hasTests)) found.push({ ...detected, ecosystem, folder });
    }
  }
  const tested = found.filter(({ hasTests }) => hasTests);
  const chosen =
    tested.length > 0
      ? tested
      : found
          .filter(({ tests }) => tests.length > 0)
          .toSorted((a, b) => Number(!!a.isGuess) - Number(!!b.isGuess))
          .slice(0, 1);
  // A project with no test command at all may still build something that the others need.
  return found.filter((project) => chosen.includes(project) || project.tests.length === 0);
}

/** The folders below the root that hold a project, outermost first. */
function foldersOf({ marker, wraps }: Ecosystem, paths: readonly string[]): string[] {
  const folders = paths
    .filter((path) => !wraps && path.includes('/') && marker.test(posix.basename(path)))
    .map((path) => posix.dirname(path))
    .filter(
      (folder) => folder.split('/').length <= deepestProject && !notAProject.test(folder) && !/\p{Cc}/u.test(folder),
    );
  return [...new Set(folders)].sort();
}

function asText({ paths, read }: ProjectFiles): ProjectFiles {
  return { paths, read: async (path) => (paths.includes(path) ? withoutBom(await read(path)) : '') };
}
