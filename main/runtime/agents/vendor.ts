import type { VendorName } from '#shared/agents/providers.ts';
import type { LoginFile, LoginFormat } from '../gateway/subscription.ts';
import type { Role } from './role.ts';
import type { AgentProfile, Configure } from './profile.ts';

export interface VendorSetup {
  /** The adapter's. */
  program: string;
  role: Role;
  /** Copilot: with a person to ask. */
  interactive: boolean;
  /** The folders beyond the work tree that the agent's tools may use. */
  outside: (tree: string) => string[];
  /** Undefined leaves the choice to the agent. */
  modelId: string | undefined;
  /** The size of the model's context, if the user gave it. */
  context: number | undefined;
  /** The server is one that the user chose, and may have no model but theirs. */
  ownServer: boolean;
  /** The gateway adds a subscription's token, and not a key. */
  subscribed: boolean;
}

export interface VendorLaunch extends Partial<
  Pick<AgentProfile, 'sessionOptions' | 'sessionMeta' | 'endsInError' | 'futileHosts'>
> {
  args: string[];
  configure: Configure;
}

/** All that is particular to one maker's agent. */
export interface Vendor {
  name: VendorName;
  /** The npm package that speaks ACP, the version that the conformance suite runs, and its program. */
  adapter: { package: string; version: string; program: string };
  /** Its own names for models, which are not what it sends to its provider. */
  aliases?: RegExp;
  /** Where its requests go. `own` is the user's `base_url`. */
  baseUrl(own: string | undefined, subscribed: boolean): string;
  /** Its folder under a home, and the variables that point it at that folder while the user signs in. */
  home: { path: string; env(root: string): Record<string, string> };
  login: {
    file: string;
    account: string;
    /** `program` is the agent's own. */
    format(program: string | undefined): LoginFormat;
    /** For an agent whose sign-in can also store a key. */
    keyIn?(file: LoginFile): string | undefined;
    args: string[];
    files?: Record<string, string>;
    hint?: string;
    tokenVariable?: string;
  };
  /** Paths in a repository that would configure the agent, and that it cannot be told to ignore. */
  projectSettings: string[];
  launch(setup: VendorSetup): VendorLaunch;
}
