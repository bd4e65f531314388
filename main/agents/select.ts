import { realpathSync } from 'node:fs';
import which from 'which';
import { BelayError } from '#shared/errors.ts';
import type { CustomAgent } from '#shared/settings.ts';
import { inherit } from '../sandbox/policies.ts';
import { mountsFor } from '../sandbox/toolchain.ts';
import { expandPath, userConfigPath, type ProjectSettings } from '../settings/load.ts';
import { belayHome } from '../store/paths.ts';
import { workspacesFolder } from '../workspace/layout.ts';
import type { Card } from './card.ts';
import { openCodeProfile } from './opencode.ts';
import type { AgentProfile } from './profile.ts';
import { resolveModel } from './providers.ts';

export interface AgentChoice {
  repo: string;
  project: ProjectSettings;
  card: Card;
  /** Overrides the user's default. */
  name?: string;
  env?: NodeJS.ProcessEnv;
}

export function selectAgent({
  repo,
  project: { user, grants },
  card,
  name = user.agent ?? 'opencode',
  env,
}: AgentChoice): AgentProfile {
  const custom = user.agents && Object.hasOwn(user.agents, name) ? user.agents[name] : undefined;
  if (custom) return customProfile(name, custom, repo);
  // The sandbox shows the agent only its own workspace's part of the first folder, and gives it a `/tmp` of its own.
  if (name === 'opencode')
    return openCodeProfile(resolveModel(user, env), card, [`${workspacesFolder(repo)}/.w*`, '/tmp', ...grants.read]);
  const known = ['opencode', ...Object.keys(user.agents ?? {})].join(', ');
  throw new BelayError(
    'missing_agent',
    `There is no agent "${name}". Use one of: ${known}; or add [agents.${name}] with its command to ${userConfigPath()}.`,
  );
}

function customProfile(name: string, agent: CustomAgent, repo: string): AgentProfile {
  const [wanted = '', ...args] = agent.command;
  const program = which.sync(/[\\/]/.test(wanted) ? expandPath(wanted, belayHome()) : wanted, { nothrow: true });
  if (!program) {
    throw new BelayError(
      'missing_agent',
      `${userConfigPath()}: agents.${name}.command: "${wanted}" is not an executable file or on the PATH. Install it, or correct the command.`,
    );
  }
  const env = inherit(agent.env ?? []);
  // The toolchain already offers these, from behind any version manager's shim.
  const isCommonTool = /^(node|python3?|bun|deno)$/.test(wanted);
  return {
    name,
    model: null,
    payer: `whichever account ${name} is set up with`,
    command: [isCommonTool ? wanted : realpathSync(program), ...args],
    needs: {
      read: [
        ...(isCommonTool ? [] : mountsFor(program, repo)),
        ...(agent.read ?? []).map((path) => expandPath(path, belayHome())),
      ],
      write: [],
      hidden: [],
      hosts: agent.hosts ?? [],
      env,
    },
    sessionOptions: {},
    secrets: Object.entries(env).flatMap(([variable, value]) =>
      /key|token|secret|password/i.test(variable) ? value : [],
    ),
  };
}
