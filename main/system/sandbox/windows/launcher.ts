import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { quote } from 'shell-quote';
import which from 'which';
import { findGitBash } from '../../platform/shell.ts';
import { appendToVariables, isGitSetting } from '../git-settings.ts';
import { lowPriority } from '../resources/limits.ts';
import type { Launcher, LaunchOptions, LimitedPolicy, Policy } from '../sandbox.ts';
import { fetchScript, openFeed } from './feed.ts';
import { machine } from './install.ts';
import { sessionConfig, windowsVariables } from './policy.ts';
import { startSession, type Session } from './session.ts';

/** What Git Bash runs first: it takes on the policy's environment, then becomes the script. */
function opening(policy: LimitedPolicy, script: string, { args = [], env = {} }: LaunchOptions): string {
  const { PATH = '', ...wanted } = { ...windowsVariables(policy.env), ...policy.env, ...env };
  const variables = Object.fromEntries(Object.entries(wanted).filter(([name]) => !isGitSetting(name)));
  // Git Bash turns this into a priority class, which Windows programs pass on.
  const nice = policy.limits.priority === 'low' ? `nice -n ${lowPriority} ` : '';
  // Git Bash rewrites whatever looks like a path as it starts a Windows program. A key may begin with a slash.
  const verbatim = Object.keys(variables).filter((name) => !['HOME', 'SHELL', 'TEMP', 'TMP', 'TMPDIR'].includes(name));
  const text = [
    ...Object.entries(variables).map(([name, value]) => `export ${quote([`${name}=${value}`])}`),
    // The helper has git settings of its own there, without which git trusts neither the work tree nor any server.
    ...appendToVariables(wanted),
    `export MSYS2_ENV_CONV_EXCL=${quote([[...verbatim.map((name) => `${name}=`), 'GIT_CONFIG_'].join(';')])}`,
    // Its own folders come first, because Windows has another `find`, `sort` and `bash`.
    `export PATH=/usr/bin:/bin:/cmd:$(PATH=/usr/bin:$PATH cygpath -up ${quote([PATH])})`,
    // The helper sets only the lower-case name, and the canary reads the other.
    'export HTTP_PROXY=${HTTP_PROXY:-$http_proxy}',
    `exec ${nice}"$BASH" --norc -c ${quote([script, 'belay', ...args])}`,
  ].join('\n');
  if (text.includes('\0')) throw new Error('A command, argument or variable cannot hold a null byte.');
  return text;
}

export function openWindowsLauncher(
  onBlocked: (host: string) => void,
  { root, bash } = findGitBash(which.sync('git', { all: true, nothrow: true }) ?? []),
  start = startSession,
): Launcher {
  const sessions = new Map<string, Session>();
  const lines = new Map<string, Promise<string[]>>();

  function commandLine(policy: Policy): Promise<string[]> {
    // The helper starts itself again as the sandbox's account, and then bash.
    const config = sessionConfig(policy, [dirname(machine.srtWin.path), root]);
    const files = JSON.stringify(config);
    const session = sessions.get(files) ?? start(config, onBlocked);
    sessions.set(files, session);
    const { hosts, cwd } = policy;
    const key = JSON.stringify([files, hosts, cwd]);
    const line = lines.get(key) ?? session.wrap({ hosts, cwd, command: fetchScript, shell: bash });
    lines.set(key, line);
    return line;
  }

  return {
    async launch(policy, script, options = {}) {
      const [program = '', ...args] = await commandLine(policy);
      const feed = await openFeed(opening(policy, script, options));
      const { stdio = 'pipe' } = options;
      // The helper holds the command in a job, which Windows ends when the helper does, however that dies.
      const child = spawn(program, [...args, 'belay', ...feed.args], {
        cwd: policy.cwd,
        stdio: ['ignore', stdio, stdio],
        // Out of the console, so that Ctrl-C is a request to the runner. It still ends with its session.
        detached: stdio === 'pipe',
        windowsHide: true,
      });
      if (stdio === 'inherit') process.stdin.pipe(feed.stdin);
      child.once('close', () => feed[Symbol.dispose]());
      return Object.assign(child, { stdin: feed.stdin });
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([...sessions.values()].map(async (session) => session[Symbol.asyncDispose]()));
    },
  };
}
