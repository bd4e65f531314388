import { once } from 'node:events';
import { limits } from '#shared/limits.ts';
import type { Overrun } from './resources/limits.ts';
import type { LaunchOptions, Policy, Sandbox } from './sandbox.ts';

export interface RunOptions extends Omit<LaunchOptions, 'stdio'> {
  signal?: AbortSignal;
  timeoutMs?: number;
  input?: Buffer;
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => void;
}

export interface RunResult {
  /** Null when it was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** The limit that it was killed for going past. */
  overrun?: Overrun;
  /** The end of stdout and stderr together. */
  tail: string;
}

const longestTimerMs = 2 ** 31 - 1;

/** Runs a script to its end. When `signal` aborts, the script is killed and this throws the reason. */
export async function runInSandbox(
  sandbox: Sandbox,
  policy: Policy,
  script: string,
  options: RunOptions = {},
): Promise<RunResult> {
  const { signal, timeoutMs = longestTimerMs, input, onOutput } = options;
  signal?.throwIfAborted();
  const child = await sandbox.launch(policy, script, { args: options.args, env: options.env });
  const result: RunResult = { exitCode: null, timedOut: false, tail: '' };
  const kill = (): boolean => child.kill('SIGKILL');
  const timer = setTimeout(() => (result.timedOut = kill()), Math.min(timeoutMs, longestTimerMs));
  signal?.addEventListener('abort', kill);
  if (signal?.aborted) kill();
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      result.tail = (result.tail + text).slice(-limits.outputTailChars);
      onOutput?.(text, stream);
    });
  }
  child.stdin?.on('error', () => {}).end(input);
  try {
    [result.exitCode] = (await once(child, 'close')) as [number | null];
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', kill);
  }
  signal?.throwIfAborted();
  return child.overrun && result.exitCode === null ? { ...result, overrun: child.overrun } : result;
}
