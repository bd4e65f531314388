import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { simpleGit } from 'simple-git';
import { BelayError } from '#shared/errors.ts';

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes that are answers, not failures. */
  expect?: number[];
  signal?: AbortSignal;
  /** `cwd` is not yet known to be a checkout or one of Belay's git directories. */
  unknownFolder?: boolean;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  /** Stdout without its last newline. */
  text: string;
  stderr: string;
}

/** Git streams a larger file instead of loading it, and does not count or search its lines. */
export const bigFileThreshold = '16m';

// A branch can add hooks, and a fetch must not wander into submodules or start a background repack.
const config = [
  'core.hooksPath=/dev/null',
  'fetch.recurseSubmodules=no',
  'gc.auto=0',
  'maintenance.auto=false',
  `core.bigFileThreshold=${bigFileThreshold}`,
];

// `explicit` guards against a git directory that lies among a project's files. It would also refuse Belay's own.
const inKnownFolder = [...config, 'safe.bareRepository=all'];

// The user's own choice of settings files holds. Variables that point git at another repository do not.
const inheritedGitVariables = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(AUTHOR|COMMITTER)_(NAME|EMAIL)|EXEC_PATH)$/;
const interactiveVariables = /^(EDITOR|VISUAL|PAGER|PREFIX)$/;

/**
 * The one gateway to git on the host. `cwd` is the user's repository or a workspace's git directory, never a work
 * tree that an agent has written: `workspace/work-tree.ts` handles those inside a sandbox.
 */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const env = { ...environment(), ...options.env };
  let result: GitResult = { exitCode: -1, stdout: Buffer.alloc(0), text: '', stderr: '' };
  await simpleGit({
    baseDir: cwd,
    config: options.unknownFolder ? config : inKnownFolder,
    abort: options.signal,
    allowConfig: ['*'],
    allowEnvironment: Object.keys(env),
    completion: { onClose: true, onExit: false },
    input: () => options.input,
    errors: (error, { exitCode, stdOut, stdErr }) => {
      const stdout = Buffer.concat(stdOut);
      result = {
        exitCode,
        stdout,
        text: stdout.toString().replace(/\n$/, ''),
        stderr: Buffer.concat(stdErr).toString().trim(),
      };
      return error instanceof Error && exitCode === undefined ? error : undefined;
    },
  })
    .env(env)
    .outputHandler((_, stdout, stderr) => {
      // simple-git waits 50 ms for late output from a git that printed nothing. None can follow the stream's end.
      stdout.once('end', () => stdout.emit('data', Buffer.alloc(0)));
      // A program that git started, such as a signer, outlives an abort and would hold these open.
      for (const stream of [stdout, stderr] as Readable[])
        options.signal?.addEventListener('abort', () => stream.destroy(), { once: true });
    })
    .raw(args);
  if (result.exitCode === 0 || options.expect?.includes(result.exitCode)) return result;
  const cause = /spawn git ENOENT/.test(result.stderr)
    ? 'git is not on the PATH. Install git 2.38 or later.'
    : result.stderr || 'it was cut short.';
  throw new BelayError('environment', `git ${args[0]} failed in ${cwd}: ${cause}`);
}

/** As `git`, for output that is too large to hold, which simple-git always does. */
export async function* gitOutput(cwd: string, args: string[], input: string): AsyncGenerator<Buffer> {
  const settings = config.flatMap((setting) => ['-c', setting]);
  const child = spawn('git', [...settings, ...args], { cwd, env: environment(), windowsHide: true });
  let complaints = '';
  const exitCode = new Promise((resolve) => child.once('close', resolve));
  child.on('error', ({ message }) => (complaints = message));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (complaints = (complaints + text).slice(-4000)));
  child.stdin.on('error', () => {}).end(input);
  try {
    yield* child.stdout as AsyncIterable<Buffer>;
    if ((await exitCode) !== 0)
      throw new BelayError(
        'environment',
        `git ${args[0]} failed in ${cwd}: ${complaints.trim() || 'it was cut short.'}`,
      );
  } finally {
    child.kill();
  }
}

function environment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) =>
    name.startsWith('GIT_') ? inheritedGitVariables.test(name) : !interactiveVariables.test(name),
  );
  return { ...Object.fromEntries(inherited), LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
}

export function nulSeparated(text: string): string[] {
  return text.split('\0').filter(Boolean);
}
