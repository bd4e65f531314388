import type { ChildProcess } from 'node:child_process';
import type { Overrun, ResourceLimits } from './resources/limits.ts';

/** Everything that one sandboxed process may touch. Whatever is not listed is hidden or unreachable. */
export interface Policy {
  cwd: string;
  read: string[];
  write: string[];
  /** Exceptions within `write` and `read`. */
  readOnly: string[];
  hidden: string[];
  hosts: string[];
  /** Links to make in the sandbox's own memory, each to its target. Linux only. */
  links?: Record<string, string>;
  /** Its processes see themselves as `nobody`, which changes nothing that they may do. Linux only. */
  asNobody?: boolean;
  /** Paths or globs under /dev. */
  devices?: string[];
  /** The whole environment. */
  env: Record<string, string>;
  /** Each has a default. */
  limits?: Partial<ResourceLimits>;
}

export type LimitedPolicy = Policy & { limits: ResourceLimits };

/** `overrun` is set as Belay kills it for going past a limit. */
export type SandboxedProcess = ChildProcess & { overrun?: Overrun };

export interface LaunchOptions {
  /** The script's positional parameters, so that text never has to be quoted into it. */
  args?: string[];
  env?: Record<string, string>;
  stdio?: 'pipe' | 'inherit';
}

/** The platform-specific part of a sandbox. */
export interface Launcher extends AsyncDisposable {
  /** Starts a bash script. Killing the returned process ends all that the script started, bar a daemon on macOS. */
  launch(policy: LimitedPolicy, script: string, options?: LaunchOptions): Promise<ChildProcess>;
}

export interface Sandbox extends AsyncDisposable {
  /** Starts a bash script, as a `Launcher` does, and holds it to the policy's limits. */
  launch(policy: Policy, script: string, options?: LaunchOptions): Promise<SandboxedProcess>;
  /** The helper's name and version, for receipts. */
  readonly helper: string;
  onBlockedHost(listener: (host: string) => void): Disposable;
}
