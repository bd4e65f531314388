import { realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import which from 'which';
import { isFile } from '#main/system/files/folders.ts';
import { mountsFor } from '#main/system/sandbox/mounts.ts';
import { expandPath, userConfigPath, type ProjectSettings } from '#main/system/settings/load.ts';
import { belayHome } from '#main/system/store/home.ts';
import { advise } from '#shared/advice.ts';
import { builtInAgents, isVendorAgent } from '#shared/agents/providers.ts';
import type { AgentRecord } from '#shared/agents/rows.ts';
import { BelayError } from '#shared/errors.ts';
import type { CustomAgent, UserConfig } from '#shared/schemas/settings.ts';
import { workspaceAt, workspacesFolder } from '../workspace/layout.ts';
import { inherit } from '../workspace/policies.ts';
import { vendors } from './adapters.ts';
import { openCodeCopilotProfile } from './opencode-copilot.ts';
import { openCodeProfile } from './opencode.ts';
import type { AgentProfile } from './profile.ts';
import { resolveModel, UnusableModel } from './providers.ts';
import { priceRemedy } from './remedies.ts';
import type { Role } from './role.ts';
import { vendorProfile } from './vendor-profile.ts';

export interface AgentChoice {
  repo: string;
  project: ProjectSettings;
  role: Role;
  /** Overrides the user's default. */
  name?: string;
  env?: NodeJS.ProcessEnv;
  /** Copilot: with a person to ask. */
  interactive?: boolean;
  /** The work is no campaign's, so the project's limits do not apply. */
  unbudgeted?: boolean;
}

export function selectAgent(choice: AgentChoice): AgentProfile {
  const profile = profileOf(choice);
  const { name, model, dollars } = profile;
  if (dollars === false && choice.project.settings.limits.usd !== undefined && !choice.unbudgeted)
    throw new UnusableModel(`Belay knows no price for ${model}. ${priceRemedy(name, model)}`);
  return profile;
}

function profileOf({
  repo,
  project: { user, grants },
  role,
  name = user.agent ?? 'opencode',
  env,
  interactive = false,
}: AgentChoice): AgentProfile {
  const custom = user.agents && Object.hasOwn(user.agents, name) ? user.agents[name] : undefined;
  if (custom) return { ...customProfile(name, custom, repo), rolePrompt: role.body };
  if (isVendorAgent(name)) {
    const outside = (tree: string): string[] => {
      const { brief, agentScratch } = workspaceAt(repo, tree);
      return interactive ? [] : [brief, agentScratch, '/tmp', ...grants.read];
    };
    return vendorProfile(vendors[name], repo, user, { role, interactive, outside }, env);
  }
  if (name === 'opencode' && interactive) return openCodeCopilotProfile(resolveModel(user, env), role);
  // The sandbox shows the agent only its own workspace's part of the first folder, and gives it a `/tmp` of its own.
  if (name === 'opencode')
    return openCodeProfile(resolveModel(user, env), role, [`${workspacesFolder(repo)}/.w*`, '/tmp', ...grants.read]);
  const known = agentNames(user).join(', ');
  throw new BelayError(
    'missing_agent',
    `There is no agent "${name}". Use one of: ${known}; or add [agents.${name}] with its command to ${userConfigPath()}.`,
  );
}

export function agentNames({ agents = {} }: UserConfig): string[] {
  return [...new Set([...builtInAgents, ...Object.keys(agents)])];
}

/** The agents that take over from `first`, in order. One that cannot run is refused now, while the user is there. */
export function selectFallbacks(choice: AgentChoice, first: AgentProfile): AgentProfile[] {
  const { user } = choice.project;
  const profiles = [user.fallback ?? []]
    .flat()
    .map((entry) => selectNamed(choice, entry, 'fallback', 'cannot take over'));
  const all = [first, ...profiles];
  return profiles.filter((it) => it === all.find(({ name, model }) => name === it.name && model === it.model));
}

/** An agent that `key` names in the user's settings, with a model of its own or the usual one. */
export function selectNamed(
  choice: AgentChoice,
  entry: NonNullable<UserConfig['reviewer']>,
  key: string,
  failure: string,
): AgentProfile {
  const { user } = choice.project;
  const { agent, model } = typeof entry === 'string' ? { agent: entry, model: undefined } : entry;
  const project = model ? { ...choice.project, user: { ...user, agent, model } } : choice.project;
  try {
    return selectAgent({ ...choice, project, name: agent });
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    throw new BelayError(error.code, advise`${userConfigPath()}: ${key}: ${agent} ${failure}. ${error}`);
  }
}

/** Who gives second opinions in place of `chosen`. Undefined unless they are on and the user has named somebody. */
export function selectReviewer(choice: AgentChoice, chosen: AgentProfile): AgentProfile | undefined {
  const { user, settings } = choice.project;
  if (!user.reviewer || !settings.proof.second_opinion) return undefined;
  const reviewer = selectNamed(choice, user.reviewer, 'reviewer', 'cannot give a second opinion');
  chosen.secrets.push(...reviewer.secrets);
  return { ...reviewer, secrets: chosen.secrets };
}

/** Who tries a stuck task afresh, in order. */
export function selectEscalations(choice: AgentChoice, chosen: AgentProfile): AgentProfile[] {
  return [choice.project.user.escalate ?? []].flat().map((entry) => {
    const profile = selectNamed(choice, entry, 'escalate', 'cannot try a stuck task');
    chosen.secrets.push(...profile.secrets);
    return { ...profile, secrets: chosen.secrets };
  });
}

/** The chosen agent, then its fallbacks. A resumed campaign goes back to the agent that was chosen for it. */
export function selectAgents(choice: AgentChoice, before?: AgentRecord): [AgentProfile, ...AgentProfile[]] {
  const first = selectAgent({ ...choice, name: choice.name ?? before?.instead_of ?? before?.name });
  const agents: ReturnType<typeof selectAgents> = [first, ...selectFallbacks(choice, first)];
  // The agents share one list of secrets, since one can leave a secret in a file that another prints.
  const secrets = agents.flatMap((profile) => profile.secrets);
  for (const profile of agents) profile.secrets = secrets;
  return agents;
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
    builtIn: false,
    payer: `whichever account ${name} is set up with`,
    command: [isCommonTool ? wanted : realpathSync(program), ...args],
    needs: {
      read: [
        // An interpreter's script.
        ...(isCommonTool
          ? args.slice(0, 1).filter((path) => isAbsolute(path) && isFile(path))
          : mountsFor(program, repo)),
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
