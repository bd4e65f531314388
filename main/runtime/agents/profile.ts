import type * as acp from '@agentclientprotocol/sdk';
import type { AgentRecord } from '#shared/agents/rows.ts';
import type { AgentNeeds } from '../workspace/policies.ts';
import type { AgentFailure } from './failure.ts';

/** A sign-in that Belay keeps for an agent. */
export interface Login {
  /** Belay's own copy, which no sandbox can see. */
  path: string;
  /** The one entry that the agent is lent, where the file holds several providers'. */
  entry?: string;
}

/** The folder in which an agent looks for its settings and its login. Belay makes it afresh for each process. */
export interface AgentHome {
  /** Relative to the home folder. */
  path: string;
  /** Outside the sandbox, points the agent at `path` under `root`. */
  env(root: string): Record<string, string>;
  files(cwd: string): Record<string, string>;
  login: Login | null;
}

/** What an agent sends besides its answer to a prompt. */
export type AgentEvent =
  | { from: 'update'; update: acp.SessionUpdate }
  | { from: 'extension'; params: unknown }
  | { from: 'tap'; json: string };

/** What one such event means. */
export type Sign =
  /** The provider failed, and the agent means to try again by itself. */
  | { kind: 'retrying'; failure: AgentFailure }
  /** More about the error that the turn is about to end with. */
  | { kind: 'cause'; failure: AgentFailure }
  /** The turn has failed, whatever it ends with, and what the agent says from here on is the error. */
  | { kind: 'failed' }
  /** What one request to the model cost. */
  | { kind: 'spent'; usd: number; tokens: number }
  /** Events that travel apart from the answer have begun, or have all arrived. */
  | { kind: 'busy' | 'idle' };

/** How to start one ACP agent, what its sandbox must allow, and how to understand it. */
export interface AgentProfile extends Omit<AgentRecord, 'instead_of'> {
  builtIn: boolean;
  command: string[];
  needs: AgentNeeds;
  home?: AgentHome;
  /** Set on every new conversation, by `session/set_config_option`. */
  sessionOptions: Record<string, string>;
  /** The `_meta` of `session/new`. */
  sessionMeta?: (usdLeft: number) => Record<string, unknown>;
  /** The role's instructions, for an agent that can be given them only in a prompt. */
  rolePrompt?: string;
  readSign?: (event: AgentEvent) => Sign | null;
  /** Kept out of everything that Belay stores. A renewed token is added as it appears. */
  secrets: string[];
}

export function recordOf({ name, model, payer, dollars }: AgentProfile): AgentRecord {
  return { name, model, payer, dollars };
}

export const deniedGitVerbs = ['push', 'checkout', 'restore', 'reset', 'stash', 'clean', 'switch', 'commit'];

/** For agents whose rules are wildcards. The last two catch `git -C . push`. */
export const deniedGitPatterns = deniedGitVerbs.flatMap((verb) => [
  `git ${verb}`,
  `git ${verb} *`,
  `git -* ${verb}`,
  `git -* ${verb} *`,
]);
