import { loadSettings, type ProjectSettings } from '#main/system/settings/load.ts';
import type { SettingChanges } from '#shared/schemas/project-settings.ts';
import { isDemoRepository } from '../demo/project.ts';
import { demoSettings, withDemoModel } from '../demo/settings.ts';

// Services get a project's settings here, so that none of them has to know whether it is a demo.

export function projectSettings(repo: string, folder?: string, changes?: SettingChanges): ProjectSettings {
  const project = loadSettings(repo, folder, changes);
  return isDemoRepository(repo) ? demoSettings(project) : project;
}

/** The settings for work that needs a model. They hold until the result is disposed. */
export async function openProject(
  repo: string,
  folder?: string,
  changes?: SettingChanges,
): Promise<ProjectSettings & AsyncDisposable> {
  const project = projectSettings(repo, folder, changes);
  return isDemoRepository(repo) ? withDemoModel(project) : { ...project, [Symbol.asyncDispose]: async () => {} };
}
