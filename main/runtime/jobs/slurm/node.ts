import { closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { serialize } from 'node:v8';
import { openSandbox } from '#main/system/sandbox/native.ts';
import type { Sandbox } from '#main/system/sandbox/sandbox.ts';
import { pollMs, Spool, type NodeEvent } from '#main/system/slurm/spool.ts';
import { toProblem } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { rehearseWalls, requireWalls, type Walls } from '../../workspace/canary.ts';
import { agentPolicy, noNeeds } from '../../workspace/policies.ts';
import type { JobResult, OutputListener } from '../job.ts';
import { runJob, type Place } from '../local.ts';
import { givenDevices, givenMemory, givenVariables, namingSlurm } from './resources.ts';
import { idleMs, outputFile, resultFile, spoolVariable, type Output, type Work } from './work.ts';

// The program that Slurm starts on a compute node. It runs the jobs that the runner orders, each in the sandbox.

const { env } = process;
const spool = new Spool<Work>(env[spoolVariable] ?? '');
const here = { job: env.SLURM_JOB_ID ?? '', node: env.SLURMD_NODENAME ?? hostname() };
const terminated = new AbortController();
let sandbox: Sandbox | undefined;
let walls: Walls | undefined;

async function run({ job, place: sent, memoryGB }: Work, signal: AbortSignal): Promise<JobResult> {
  const grants = { ...sent.grants, devices: [...sent.grants.devices, ...givenDevices(env)] };
  sandbox ??= await openSandbox();
  const place: Place = { ...sent, grants, sandbox, memoryBytes: givenMemory(env, memoryGB) };
  walls ??= await rehearseWalls(sandbox, agentPolicy(place, noNeeds), place.folders);
  requireWalls(walls);

  const fd = openSync(spool.file(outputFile(job.id)), 'a');
  using _output = { [Symbol.dispose]: () => closeSync(fd) };
  const flooded = new AbortController();
  let room: number = limits.slurmOutputBytes;
  const keep: OutputListener = (...output: Output) => {
    try {
      room -= writeSync(fd, `${JSON.stringify({ output })}\n`);
      if (room < 0) flooded.abort(`it printed more than ${limits.slurmOutputBytes / 1024 ** 2} MB`);
    } catch {
      flooded.abort('the disk had no room for its output');
    }
  };
  const startedAt = performance.now();
  const given = { ...job, env: { ...givenVariables(env), ...job.env } };
  const result = await runJob(place, given, AbortSignal.any([signal, flooded.signal]), keep).catch(
    (error: unknown): JobResult => {
      if (!flooded.signal.aborted) throw error;
      const overrun = { resource: 'disk', reason: String(flooded.signal.reason) } as const;
      return { exitCode: null, timedOut: false, overrun, tail: '', report: null, root: '' };
    },
  );
  result.overrun &&= namingSlurm(result.overrun, env, place.memoryBytes);
  return { ...result, slurm: { ...here, walls, tookMs: Math.round(performance.now() - startedAt) } };
}

/** Null if the job is being ended, when nothing that the command did counts. */
async function perform(work: Work): Promise<NodeEvent | null> {
  const { id } = work.job;
  const cut = new AbortController();
  // Slurm sends this when it resumes a job. The command's time limit, and any time that it measures, ran on meanwhile.
  const onResume = (): void => cut.abort();
  process.on('SIGCONT', onResume);
  const watch = setInterval(() => {
    spool.refresh();
    if (spool.isClosed) cut.abort();
  }, 10 * pollMs);
  const outcome = await run(work, AbortSignal.any([cut.signal, terminated.signal])).catch(toProblem);
  // Slurm signals a job's processes one by one, so the command may die of that before this process hears of it.
  if ('code' in outcome || outcome.exitCode !== 0)
    await delay(1000, null, { signal: terminated.signal }).catch(() => {});
  clearInterval(watch);
  process.off('SIGCONT', onResume);
  spool.refresh();
  if (terminated.signal.aborted || spool.isClosed) return null;
  if (cut.signal.aborted) return { kind: 'suspended', id };
  if ('code' in outcome) return { kind: 'failed', id, problem: outcome };
  writeFileSync(spool.file(resultFile(id)), serialize(outcome));
  return { kind: 'finished', id };
}

async function serve(): Promise<void> {
  let heardAt = performance.now();
  for (let taken = 0; !terminated.signal.aborted && !spool.isClosed; spool.refresh()) {
    const order = spool.orders[taken];
    if (!order) {
      if (performance.now() - heardAt > idleMs) return;
      await delay(pollMs);
      continue;
    }
    taken++;
    if (order.kind === 'run') {
      spool.tell({ kind: 'started', id: order.id });
      const event = await perform(order.work);
      if (event) spool.tell(event);
    }
    heardAt = performance.now();
  }
}

process.on('SIGTERM', () => terminated.abort());
if (spool.claim()) {
  spool.tell({ kind: 'began', ...here });
  await serve();
  spool.tell({ kind: 'ended', signalled: terminated.signal.aborted });
  await sandbox?.[Symbol.asyncDispose]();
}
