import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentConnection } from '#main/runtime/agents/connection.ts';
import { launchAgent, type AgentLaunch, type AgentProcess } from '#main/runtime/agents/launch.ts';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent } from '#main/runtime/agents/select.ts';
import { Meter } from '#main/runtime/gateway/meter.ts';
import { findRepository } from '#main/system/git/repository.ts';
import { builtInAgentLabel } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import { openProject } from '../project/open.ts';
import { outsideProgram } from './outside.ts';
import { repositoryPlugins } from './plugins.ts';
import { openCheckoutSandbox, type CheckoutSandbox } from './sandbox.ts';

export interface CopilotAgent extends AsyncDisposable, Pick<CheckoutSandbox, 'policy' | 'resultsFolder'> {
  connection: AgentConnection;
  profile: AgentProfile;
  canLoadSessions: boolean;
}

// Not in the role's card, which is also deployed to agents that Belay does not start.
const confinement = `You run in a sandbox. You can write the checkout, but not its git directory or hooks. The rest of the user's home and most of the network are out of reach.

When a command needs more, such as \`git commit\`, \`git push\` or \`docker\`, give your shell tool exactly \`${outsideProgram} 'COMMAND'\`, with the whole command in single quotes and nothing before or after it. The user is shown that command. If they allow it, it runs as them, from the top of the checkout, and you get its output.`;

/** The user's agent, in a sandbox around the user's checkout, and behind the gateway. */
export async function startCopilotAgent(
  repo: string,
  storedKeys: Record<string, string>,
  listener: AgentLaunch['listener'] & { mayRunPlugins: (paths: string[]) => Promise<boolean> },
): Promise<CopilotAgent> {
  const top = await findRepository(repo);
  const project = await openProject(top);
  let checkout: CheckoutSandbox | undefined;
  let running: AgentProcess | undefined;
  const dispose = async (): Promise<void> => {
    await running?.[Symbol.asyncDispose]();
    await checkout?.[Symbol.asyncDispose]();
    await project[Symbol.asyncDispose]();
  };
  try {
    const env = { ...process.env, ...storedKeys };
    const card = loadRole('copilot');
    const role = { ...card, body: `${card.body}\n\n${confinement}` };
    const profile = selectAgent({ repo, project, role, env, interactive: true, unbudgeted: true });
    const plugins =
      profile.name === 'opencode'
        ? repositoryPlugins(repo)
        : profile.needs.hidden.filter((path) => existsSync(join(repo, path)));
    if (plugins.length > 0 && !(await listener.mayRunPlugins(plugins))) {
      throw new BelayError(
        'wrong_state',
        `Copilot was not started, because ${builtInAgentLabel(profile.name)} cannot open this repository without running its plugins. Autodev can, in its own clone.`,
      );
    }
    checkout = await openCheckoutSandbox(top, project, profile.needs);
    const { sandbox, policy, resultsFolder } = checkout;
    running = await launchAgent({ sandbox, policy, profile, meter: new Meter(), listener });
    const { connection } = running;
    const { agentCapabilities } = await connection.initialize();
    const canLoadSessions = agentCapabilities?.loadSession ?? false;
    return { connection, profile, policy, resultsFolder, canLoadSessions, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}
