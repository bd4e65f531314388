import assert from 'node:assert';
import { compileFunction } from 'node:vm';
import type { Executor, Job } from '#main/runtime/jobs/job.ts';
import type { TestClock } from './clock.ts';
import type { Files, MemoryWorkspace } from './workspace.ts';

interface Effect {
  exitCode?: number;
  output?: string;
  report?: string;
  /** Past the job's limit, it is stopped there. */
  takesMs?: number;
  write?: Record<string, string | null>;
}

/** What a command does, given the workspace's files. */
export type Program = (files: Files, job: Job) => Effect;

/** Runs each job by the first program whose name its command holds. */
export class MemoryExecutor implements Executor {
  readonly jobs: Job[] = [];
  programs: Record<string, Program> = {};
  readonly #workspace: MemoryWorkspace;
  readonly #clock: TestClock;
  readonly #cancelled = new Set<string>();

  constructor(workspace: MemoryWorkspace, clock: TestClock) {
    this.#workspace = workspace;
    this.#clock = clock;
  }

  async submit(job: Job) {
    this.jobs.push(job);
  }

  async attach(id: string, onOutput) {
    const job = this.jobs.findLast((it) => it.id === id);
    const [, program = () => ({ exitCode: 127, output: 'command not found\n' })] =
      [...Object.entries(this.programs), ...Object.entries(builtIn)].find(([name]) => job.command.includes(name)) ?? [];
    const {
      exitCode = 0,
      output = '',
      report = null,
      takesMs = 100,
      write = {},
    }: Effect = program(this.#workspace.files, job);
    const timedOut = takesMs > job.limits.timeoutMs;
    this.#workspace.write(write);
    this.#clock.advance(Math.min(takesMs, job.limits.timeoutMs));
    onOutput(output, 'stdout');
    await Promise.resolve();
    if (this.#cancelled.has(id)) throw new Error('The job was cancelled.');
    return { exitCode: timedOut ? null : exitCode, timedOut, tail: output, report, root: '/workspace' };
  }

  cancel(id: string) {
    this.#cancelled.add(id);
  }
}

/** Evaluates a module of the workspace's. It knows only named imports, and exported constants and functions. */
function load(files: Files, path: string, globals: object) {
  if (!(path in files)) throw new Error(`Cannot find module './${path}'`);
  const names = [...files[path].matchAll(/^export (?:const|function) (\w+)/gm)].map(([, name]) => name);
  const code = files[path]
    .replace(/^import .* from 'node:.*$/gm, '')
    .replace(/^import (\{.*\}) from ('.*');/gm, 'const $1 = take($2);')
    .replace(/^export /gm, '');
  const take = (from: string) => load(files, new URL(from, `file:///${path}`).pathname.slice(1), globals);
  return compileFunction(`${code}\nreturn { ${names.join()} };`, [], { contextExtensions: [{ ...globals, take }] })();
}

/** Does what `node --test` would with the test files that the command names, or else all of them. It reports in TAP, if asked. */
export const nodeTest: Program = (files, { command }) => {
  const all = Object.keys(files).filter((path) => path.endsWith('.test.js'));
  const named = all.filter((path) => command.includes(path));
  const points: string[] = [];
  const point = (name: string, work: () => unknown) => {
    try {
      return work();
    } catch (error) {
      points.push(
        `not ok - ${name}\n  ---\n  name: ${error.name}\n  error: ${JSON.stringify(error.message)}\n${name in files ? '  exitCode: 1\n' : ''}  ...`,
      );
      return false;
    }
  };
  const test = (name: string, work: () => void) => point(name, () => (work(), points.push(`ok - ${name}`)));
  test.skip = (name: string) => points.push(`ok - ${name} # SKIP`);
  for (const path of named.length > 0 ? named : all) point(path, () => load(files, path, { test, assert }));
  const report = `TAP version 13\n${points.join('\n')}\n1..${points.length}\n`;
  return {
    exitCode: report.includes('\nnot ok') ? 1 : 0,
    output: report,
    ...(command.includes('BELAY_REPORT') && { report }),
  };
};

const builtIn: Record<string, Program> = {
  'npm test': nodeTest,
  'node --test': nodeTest,
  true: () => ({}),
  false: () => ({ exitCode: 1 }),
};
