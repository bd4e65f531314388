import type { AgentNeeds } from '../sandbox/policies.ts';

/** How to start one ACP agent, and what its sandbox must allow. */
export interface AgentProfile {
  name: string;
  model: string | null;
  /** Whose account pays, in words. */
  payer: string;
  command: string[];
  needs: AgentNeeds;
  /** Set on every new conversation, by `session/set_config_option`. */
  sessionOptions: Record<string, string>;
  /** Kept out of everything that Belay stores. */
  secrets: string[];
}

export const deniedGitVerbs = ['push', 'checkout', 'restore', 'reset', 'stash', 'clean', 'switch', 'commit'];
