import type { ChildProcess } from 'node:child_process';

/** Everything that one sandboxed process may touch. Whatever is not listed is hidden or unreachable. */
export interface Policy {
  cwd: string;
  read: string[];
  write: string[];
  /** Exceptions within `write` and `read`. */
  readOnly: string[];
  hidden: string[];
  hosts: string[];
  /** Paths or globs under /dev. */
  devices?: string[];
  /** The whole environment. */
  env: Record<string, string>;
}

export interface LaunchOptions {
  /** The script's positional parameters, so that text never has to be quoted into it. */
  args?: string[];
  env?: Record<string, string>;
  stdio?: 'pipe' | 'inherit';
}

/** The platform-specific part of a sandbox. */
export interface Launcher extends AsyncDisposable {
  /** Starts a bash script. Killing the returned process ends all that the script started, bar a daemon on macOS. */
  launch(policy: Policy, script: string, options?: LaunchOptions): Promise<ChildProcess>;
}

export interface Sandbox extends Launcher {
  /** The helper's name and version, for receipts. */
  readonly helper: string;
  onBlockedHost(listener: (host: string) => void): Disposable;
}
