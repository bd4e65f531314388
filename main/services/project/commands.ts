import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import { detectCommands } from '#main/runtime/toolchains/detect.ts';
import { filesAt } from '#main/system/git/objects.ts';
import { filesIn, isInFolder } from '#main/system/git/project-folder.ts';
import type { Base } from '#main/system/git/repository.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import type { Commands } from '#shared/schemas/settings.ts';

export async function commandsAt(repo: string, { settings }: ProjectSettings, { commit }: Base): Promise<Commands> {
  return detectCommands(settings.commands, filesIn(await filesAt(repo, commit), settings.folder));
}

/** `test = ""` is the user's choice to work without their tests. */
export async function lacksTestCommand(repo: string, project: ProjectSettings, base: Base): Promise<boolean> {
  if (project.settings.commands.test !== null || (await commandsAt(repo, project, base)).test) return false;
  return (await filesAt(repo, base.commit)).paths
    .filter((path) => isInFolder(project.settings.folder, path))
    .some(testFileMatcher(project));
}
