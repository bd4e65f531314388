import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { agentFolder } from '#main/runtime/agents/adapters.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { AgentConnection, type AgentListener } from '#main/runtime/agents/connection.ts';
import { LentHome } from '#main/runtime/agents/lent-home.ts';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { selectAgent } from '#main/runtime/agents/select.ts';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { findRepository } from '#main/system/git/repository.ts';
import { builtInAgentLabel } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import { openProject } from '../project/open.ts';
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
  const project = await openProject(await findRepository(repo));
  let connection: AgentConnection | undefined;
  let root: string | undefined;
  let home: LentHome | undefined;
  const dispose = async (): Promise<void> => {
    await connection?.[Symbol.asyncDispose]();
    await home?.[Symbol.asyncDispose]();
    if (root) rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    await project[Symbol.asyncDispose]();
  };
  try {
    const env = { ...process.env, ...storedKeys };
    const profile = selectAgent({ repo, project, role: loadRole('copilot'), env, interactive: true });
    const plugins =
      profile.name === 'opencode'
        ? repositoryPlugins(repo)
        : profile.needs.hidden.filter((path) => existsSync(join(repo, path)));
    if (plugins.length > 0 && !(await listener.mayRunPlugins(plugins))) {
      throw new BelayError(
        'wrong_state',
        `Copilot was not started, because ${builtInAgentLabel(profile.name)} cannot open this repository without running its plugins. Autodev can, in its sandbox.`,
      );
    }
    if (profile.home) {
      root = mkdtempSync(join(makePrivateFolder(agentFolder(profile.name)), 'copilot-'));
      home = new LentHome(join(root, profile.home.path), profile.home, repo, profile.secrets);
    }
    const [program = '', ...args] = profile.command;
    const ownEnv = { PWD: repo, ...profile.needs.env, ...(root && profile.home?.env(root)) };
    connection = new AgentConnection(spawn(program, args, { cwd: repo, env: { ...process.env, ...ownEnv } }), listener);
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
