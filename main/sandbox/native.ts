import { SandboxManager, type FilesystemPathEntry } from '@anthropic-ai/sandbox-runtime';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import which from 'which';
import { BelayError, messageOf } from '#shared/errors.ts';
import { closeDescriptorsAbove } from './descriptors.ts';
import { preamble } from './preamble.ts';
import { installRemedy } from './remedies.ts';
import type { Policy, Sandbox } from './sandbox.ts';

const helperPackage = '@anthropic-ai/sandbox-runtime';
// The helper opens these folders of the host to every sandbox. Only its rule for credentials outranks that.
const helperScratch = ['/tmp/claude', '/private/tmp/claude'];
const blockedHostListeners = new Set<(host: string) => void>();

// The helper is one per process, so everyone who opens the sandbox shares it, and the last to leave closes it.
let users = 0;
let lifecycle: Promise<unknown> = Promise.resolve();

function inTurn<T>(step: () => Promise<T>): Promise<T> {
  const result = lifecycle.then(step);
  lifecycle = result.catch(() => {});
  return result;
}

export async function openSandbox(): Promise<Sandbox> {
  await inTurn(async () => {
    if (users === 0) await initialize();
    users++;
  });
  const manifest = createRequire(import.meta.url).resolve(`${helperPackage}/package.json`);
  const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
  const prepared = new Map<string, { commandId: string; argv: Promise<string[]> }>();
  return {
    helper: `${helperPackage}@${version}`,
    async launch(policy, script, { args = [], env = {}, stdio = 'pipe' } = {}) {
      // Wrapping costs more than a launch, so each policy is wrapped once and reads its script from the environment.
      const key = JSON.stringify({ ...policy, env: null });
      const commandId = randomBytes(24).toString('hex');
      const line = prepared.get(key) ?? { commandId, argv: wrap(policy, commandId) };
      prepared.set(key, line);
      const [shell = '', flag = '', command = ''] = await line.argv;
      const words = Object.fromEntries(args.map((arg, index) => [`BELAY_ARG_${index}`, arg]));
      const scriptEnv = { BELAY_SCRIPT: script, BELAY_TMPDIR: policy.env.TMPDIR ?? '', ...words };
      return spawn(shell, ['--norc', flag, `${closeDescriptorsAbove(2)}; exec ${command}`], {
        cwd: policy.cwd,
        env: { ...policy.env, ...env, ...scriptEnv },
        stdio,
        // Out of the terminal's process group: Ctrl-C is a request to the runner, which ends its children in order.
        detached: stdio === 'pipe',
      });
    },
    onBlockedHost(listener) {
      blockedHostListeners.add(listener);
      return { [Symbol.dispose]: () => blockedHostListeners.delete(listener) };
    },
    [Symbol.asyncDispose]: () =>
      inTurn(async () => {
        for (const { commandId } of prepared.values()) SandboxManager.unregisterCommandNetworkLists(commandId);
        if (--users === 0) await SandboxManager.reset();
      }),
  };
}

async function initialize(): Promise<void> {
  const { errors } = SandboxManager.checkDependencies();
  if (errors.length > 0)
    throw new BelayError('missing_wall', `The sandbox cannot start: ${errors.join('; ')}. ${installRemedy}`);
  // The helper drops placeholder dotfiles into the working directory if a policy makes that writable. None does this one.
  process.chdir('/usr');
  const signals = ['SIGINT', 'SIGTERM'] as const;
  const ours = signals.flatMap((signal) => process.listeners(signal));
  try {
    await withMortalRelay(() =>
      SandboxManager.initialize(
        {
          // On Linux the host's sockets are not mounted anyway, and Python's multiprocessing needs its own.
          network: { allowedDomains: [], deniedDomains: [], allowAllUnixSockets: process.platform === 'linux' },
          filesystem: { denyRead: ['/'], allowWrite: [], denyWrite: [] },
          // Found on the user's PATH: a launch has only the sandbox's.
          bwrapPath: which.sync('bwrap', { nothrow: true }) ?? undefined,
        },
        async ({ host, port }) => {
          for (const listener of blockedHostListeners) listener(port === 443 || port === 80 ? host : `${host}:${port}`);
          return false;
        },
      ),
    );
  } catch (error) {
    throw new BelayError('missing_wall', `The sandbox cannot start: ${messageOf(error)}. ${installRemedy}`);
  }
  // The helper closes itself on these signals, which would leave a stopping runner no sandbox to save its work with.
  for (const signal of signals) {
    for (const listener of process.listeners(signal)) if (!ours.includes(listener)) process.off(signal, listener);
  }
}

/** The helper's host-side `socat` would die of a Ctrl-C and outlive a SIGKILL. A wrapper on the PATH reverses both. */
async function withMortalRelay(start: () => Promise<void>): Promise<void> {
  const [setpriv, setsid, socat] = ['setpriv', 'setsid', 'socat'].map((tool) => which.sync(tool, { nothrow: true }));
  if (!setpriv || !setsid || !socat) return start();
  const folder = mkdtempSync(join(tmpdir(), 'belay-relay-'));
  const script = `#!/bin/sh\nexec ${quote([setpriv, '--pdeathsig', 'TERM', setsid, socat])} "$@"\n`;
  writeFileSync(join(folder, 'socat'), script, { mode: 0o700 });
  const path = process.env.PATH;
  process.env.PATH = `${folder}${delimiter}${path}`;
  try {
    await start();
  } finally {
    process.env.PATH = path;
    rmSync(folder, { recursive: true });
  }
}

async function wrap(policy: Policy, commandId: string): Promise<string[]> {
  const literal = (paths: (string | undefined)[]): FilesystemPathEntry[] =>
    [...new Set(paths)].flatMap((path) => (path && existsSync(path) ? { path, literal: true as const } : []));
  const proxySockets = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
  const filesystem = {
    denyRead: ['/', ...literal(policy.hidden)],
    allowRead: literal([...policy.read, ...proxySockets]),
    allowWrite: literal(policy.write),
    denyWrite: literal(policy.readOnly),
  };
  // The system's, since a bash from elsewhere on the user's PATH would be hidden.
  const shell = existsSync('/bin/bash') ? '/bin/bash' : 'bash';
  SandboxManager.registerCommandNetworkLists(commandId, { allowedDomains: policy.hosts });
  const { argv } = await SandboxManager.wrapWithSandboxArgv(
    preamble(policy),
    shell,
    { filesystem, credentials: { files: helperScratch.map((path) => ({ path, mode: 'deny' })) } },
    undefined,
    policy.cwd,
    { commandId },
  );
  return argv;
}
