import { spawn } from 'node:child_process';
import { BelayError } from '#shared/errors.ts';
import { loadCard } from '../agents/card.ts';
import { AgentConnection, type AgentListener } from '../agents/connection.ts';
import { openCodeCopilotProfile } from '../agents/opencode.ts';
import type { AgentProfile } from '../agents/profile.ts';
import { resolveModel } from '../agents/providers.ts';
import { selectAgent } from '../agents/select.ts';
import { withDemoModel } from '../demo/model.ts';
import { findRepository } from '../git/repository.ts';
import { loadSettings } from '../settings/load.ts';
import { repositoryPlugins } from './plugins.ts';

export interface CopilotAgent extends AsyncDisposable {
  connection: AgentConnection;
  profile: AgentProfile;
  canLoadSessions: boolean;
}

/** The user's agent, in the user's checkout and environment. There is no sandbox here: the user answers each request. */
export async function startCopilotAgent(
  repo: string,
  storedKeys: Record<string, string>,
  listener: AgentListener & { mayRunPlugins: (paths: string[]) => Promise<boolean> },
): Promise<CopilotAgent> {
  const project = await withDemoModel(repo, loadSettings(await findRepository(repo)));
  let connection: AgentConnection | undefined;
  const dispose = async (): Promise<void> => {
    await connection?.[Symbol.asyncDispose]();
    await project[Symbol.asyncDispose]();
  };
  try {
    const card = loadCard('copilot');
    const profile = Object.hasOwn(project.user.agents ?? {}, project.user.agent ?? 'opencode')
      ? selectAgent({ repo, project, card })
      : openCodeCopilotProfile(resolveModel(project.user, { ...process.env, ...storedKeys }), card);
    const plugins = profile.name === 'opencode' ? repositoryPlugins(repo) : [];
    if (plugins.length > 0 && !(await listener.mayRunPlugins(plugins))) {
      throw new BelayError(
        'wrong_state',
        'Copilot was not started, because OpenCode cannot open this repository without running its plugins. Autodev can, in its sandbox.',
      );
    }
    const [program = '', ...args] = profile.command;
    connection = new AgentConnection(
      spawn(program, args, { cwd: repo, env: { ...process.env, PWD: repo, ...profile.needs.env } }),
      listener,
    );
    const { agentCapabilities } = await connection.initialize();
    return {
      connection,
      profile,
      canLoadSessions: agentCapabilities?.loadSession ?? false,
      [Symbol.asyncDispose]: dispose,
    };
  } catch (error) {
    await dispose();
    throw error;
  }
}
