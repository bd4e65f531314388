import type { ProjectSettings } from '#main/system/settings/load.ts';
import { startDemoModel } from './model.ts';
import { demoKind } from './project.ts';

/** A demo sends no webhook, and its tests need a Node, which a user of the packaged app may not have. */
export function demoSettings(project: ProjectSettings): ProjectSettings {
  const { user } = project;
  return { ...project, user: { ...user, night: { ...user.night, webhook: undefined } }, ownNode: true };
}

/** Replaces the user's agent and model with OpenCode on the scripted model, which runs until this is disposed. */
export async function withDemoModel(project: ProjectSettings): Promise<ProjectSettings & AsyncDisposable> {
  const server = await startDemoModel();
  const providers = { demo: { base_url: server.baseUrl, context: 1_000_000 } };
  const { agent, model } = demoKind.fixedAgent;
  return {
    ...project,
    user: { night: project.user.night, agent, model, providers },
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}
