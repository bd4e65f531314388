import type * as acp from '@agentclientprotocol/sdk';
import type { AgentRecord } from '#shared/agents/rows.ts';
import type { Endpoint } from '../gateway/gateway.ts';
import type { Upstream } from '../gateway/upstream.ts';
import type { AgentNeeds } from '../workspace/policies.ts';

/** What one process of an agent is started with. */
export interface AgentSettings {
  env: Record<string, string>;
  /** Relative to the agent's home. It is emptied and given `files` each time, so that nothing can be planted there. */
  folder: string;
  files: Record<string, string>;
}

export type Configure = (endpoint: Endpoint, place: { cwd: string; home: string }) => AgentSettings;

/** How to start one ACP agent, what its sandbox must allow, and how to understand it. */
export interface AgentProfile extends Omit<AgentRecord, 'instead_of'> {
  builtIn: boolean;
  command: string[];
  needs: AgentNeeds;
  /** The provider behind its gateway, and how the agent is pointed at that gateway. */
  gateway?: { upstream: Upstream; configure: Configure };
  /** For an agent that has no gateway, and still needs files. */
  settings?: AgentSettings;
  /** It runs on a login that Belay keeps. */
  signedIn?: boolean;
  /** Hosts that it always tries, and does not need. */
  futileHosts?: string[];
  /** Set on every new conversation, by `session/set_config_option`. */
  sessionOptions: Record<string, string>;
  /** The `_meta` of `session/new`. */
  sessionMeta?: Record<string, unknown>;
  /** The role's instructions, for an agent that can be given them only in a prompt. */
  rolePrompt?: string;
  /** True for an update after which the turn has failed, whatever it ends with. What the agent then says is the error. */
  endsInError?: (update: acp.SessionUpdate) => boolean;
  /** Kept out of everything that Belay stores. A renewed token is added as it appears. */
  secrets: string[];
}

export function recordOf({ name, model, payer, dollars }: AgentProfile): AgentRecord {
  return { name, model, payer, dollars };
}
