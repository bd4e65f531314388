import type { VendorName } from '#shared/agents/providers.ts';
import type { Role } from './role.ts';
import type { AgentHome, AgentProfile } from './profile.ts';

export interface VendorSetup {
  role: Role;
  /** Copilot: outside the sandbox, with a person to ask. */
  interactive: boolean;
  /** The folders beyond the work tree that the agent's tools may use. */
  outside: (tree: string) => string[];
  /** Undefined leaves the choice to the agent. */
  modelId: string | undefined;
  baseUrl: string | undefined;
  /** `login` is a file in the agent's home, and `token` a subscription's long-lived token. */
  credential: { type: 'login' } | { type: 'key' | 'token'; secret: string };
}

export interface VendorLaunch extends Partial<Pick<AgentProfile, 'sessionOptions' | 'sessionMeta' | 'readSign'>> {
  args: string[];
  env: Record<string, string>;
  files: AgentHome['files'];
}

/** All that is particular to one maker's agent. */
export interface Vendor {
  name: VendorName;
  /** The npm package that speaks ACP, the version that the conformance suite runs, and its program. */
  adapter: { package: string; version: string; program: string };
  dollars: boolean;
  hosts: { key: string[]; login: string[] };
  home: Pick<AgentHome, 'path' | 'env'>;
  login: {
    file: string;
    account: string;
    args: string[];
    files?: Record<string, string>;
    hint?: string;
    tokenVariable?: string;
  };
  /** Paths in a repository that would configure the agent, and that it cannot be told to ignore. */
  projectSettings: string[];
  launch(setup: VendorSetup): VendorLaunch;
}

/** A provider's `base_url` ends in its API's version, which some agents add by themselves. */
export function withoutVersion(baseUrl: string): string {
  return baseUrl.replace(/(\/v1(beta)?)?\/?$/, '');
}
