import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { deserialize } from 'node:v8';
import { refusal, sbatch, type Listed, type Submission } from '#main/system/slurm/commands.ts';
import { Journal } from '#main/system/slurm/journal.ts';
import { queue } from '#main/system/slurm/queue.ts';
import { logName, pollMs, type Spool } from '#main/system/slurm/spool.ts';
import { standingOf, type Standing } from '#main/system/slurm/standing.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import type { SlurmNews } from '#shared/schemas/slurm.ts';
import { formatDuration } from '#shared/text.ts';
import type { Job, JobResult, NewsListener, OutputListener } from '../job.ts';
import { outputFile, resultFile, spoolVariable, type Output, type Work } from './work.ts';

export interface Request extends Pick<Submission, 'args' | 'env'> {
  /** The command line of `node.ts`. */
  program: readonly string[];
  /** How long Slurm may be out of service. */
  patienceMs: number;
}

/** The allocation ended under a command. `tail` is what that had printed. */
export type Ending = Extract<Standing, { is: 'over' }> & { tail: string };

type Teller = (state: SlurmNews['state'], detail: string) => void;

/** A job on a node that has failed can stay COMPLETING for good. */
const longestEndingMs = 120_000;

/** One Slurm job, which runs commands one after another for as long as the runner has them. */
export class Allocation {
  readonly spool: Spool<Work>;
  readonly #request: Request;
  /** What the controller said before this is out of date. Null until `sbatch` has been tried. */
  #changedAt: number | null;
  #eventsSeen = '';
  #silentSince: number | null = null;
  #endingSince: number | null = null;
  #isSuspended = false;
  #told: SlurmNews | null = null;
  #over: Ending | null = null;

  /** An adopted one was begun by a runner that is gone, and may or may not have reached the queue. */
  constructor(spool: Spool<Work>, request: Request, adopted: boolean) {
    this.spool = spool;
    this.#request = request;
    this.#changedAt = adopted ? performance.now() : null;
    if (adopted && !spool.isClosed) queue.hurry();
  }

  get job(): string | null {
    const submitted = this.spool.orders.find((order) => order.kind === 'submitted');
    return this.spool.find('began')?.job ?? submitted?.job ?? null;
  }

  get jobs(): Job[] {
    return this.spool.orders.flatMap((order) => (order.kind === 'run' ? order.work.job : []));
  }

  get isOpen(): boolean {
    this.spool.refresh();
    return !this.spool.isClosed && !this.spool.find('ended');
  }

  order(work: Work): void {
    const { id } = work.job;
    for (const name of [outputFile(id), resultFile(id)]) writeFileSync(this.spool.file(name), '');
    this.spool.order({ kind: 'run', id, work });
  }

  /** Passes on a command's output from its start, until the command or the allocation has ended. */
  async follow(
    id: string,
    { onOutput, onNews, signal }: { onOutput: OutputListener; onNews: NewsListener; signal: AbortSignal },
  ): Promise<JobResult | Ending> {
    const { spool } = this;
    const journal = new Journal<{ output: Output }>(spool.file(outputFile(id)));
    const tell: Teller = (state, detail) => {
      const news = { job: this.job, state, detail };
      if (!isDeepStrictEqual(news, this.#told)) onNews((this.#told = news));
    };
    const began = performance.now();
    let tail = '';
    for (;;) {
      signal.throwIfAborted();
      spool.refresh();
      const output = journal.take() ?? [];
      for (const { output: chunk } of output) {
        tail = (tail + chunk[0]).slice(-limits.outputTailChars);
        onOutput(...chunk);
      }
      const outcome = output.length === 0 && (this.#result(id, tell) ?? (await this.#check(id, tell, signal)));
      if (outcome) return 'is' in outcome ? (this.#over = { ...outcome, tail }) : outcome;
      // A long command's end is not worth ten looks a second at a shared file system.
      const pauseMs = Math.min(10 * pollMs, Math.max(pollMs / 2, (performance.now() - began) / 50));
      await delay(output.length > 0 ? 0 : pauseMs, null, { signal });
    }
  }

  #result(id: string, tell: Teller): JobResult | null {
    const { spool } = this;
    const node = spool.find('began')?.node;
    if (node && !this.#isSuspended) tell('running', node);
    const { code, message } = spool.find('failed', id)?.problem ?? {};
    if (code) throw new BelayError(code === 'bug' ? 'environment' : code, `On the Slurm node ${node}: ${message}`);
    return spool.find('finished', id) ? (deserialize(readFileSync(spool.file(resultFile(id)))) as JobResult) : null;
  }

  /** Submits the job if that is still to do, and finds out whether it is over. */
  async #check(id: string, tell: Teller, signal: AbortSignal): Promise<Omit<Ending, 'tail'> | null> {
    const { spool } = this;
    const lost = (reason: string): Omit<Ending, 'tail'> => ({ is: 'over', cause: 'cluster', reason });
    if (this.#over) return this.#over;
    if (spool.find('suspended', id)) return lost('it was suspended for a while');
    if (spool.isClosed || spool.find('ended')?.signalled === false) return lost('it had been given back');
    if (this.#changedAt === null) return this.#submit(tell, signal);
    const seen = `${!!spool.find('began')} ${!!spool.find('ended')}`;
    if (seen !== this.#eventsSeen) {
      this.#eventsSeen = seen;
      this.#changedAt = performance.now();
      if (spool.find('ended')) queue.hurry();
    }
    const answer = queue.look(signal);
    if (!answer || answer.askedAt < this.#changedAt) return null;
    if ('problem' in answer.jobs) return this.#bearWith(answer.jobs.problem, id, tell);
    const named = answer.jobs.filter(({ name }) => name === spool.name);
    if (!this.job && !named[0]) return this.#submit(tell, signal);
    if (!this.job && named[0]) spool.order({ kind: 'submitted', job: named[0].id });
    this.#silentSince = null;
    return this.#judge(
      named.find((it) => it.id === this.job),
      tell,
    );
  }

  #judge(listed: Listed | undefined, tell: Teller): Omit<Ending, 'tail'> | null {
    const { spool } = this;
    const standing = standingOf(listed, !!spool.find('began'), () => spool.log);
    this.#isSuspended = standing.is === 'queued' && !!spool.find('began');
    if (standing.is === 'hopeless') throw refusal(`Slurm would never start job ${this.job}: ${standing.reason}`);
    if (standing.is === 'queued') tell('queued', standing.reason);
    if (standing.is === 'over') return standing;
    if (standing.is !== 'ending') return null;
    this.#endingSince ??= performance.now();
    const stuck = performance.now() - this.#endingSince > longestEndingMs;
    return stuck ? this.#judge(undefined, tell) : null;
  }

  async #submit(tell: Teller, signal: AbortSignal): Promise<null> {
    const { spool } = this;
    const { args, env, program } = this.#request;
    const script = spool.file('job.sh');
    writeFileSync(script, '#!/bin/sh\nexec "$@"\n');
    const answer = await sbatch(
      {
        name: spool.name,
        folder: spool.folder,
        log: logName,
        args,
        script: [script, ...program],
        env: { ...env, [spoolVariable]: spool.folder },
      },
      signal,
    );
    signal.throwIfAborted();
    this.#changedAt = performance.now();
    if (typeof answer !== 'string') return this.#bearWith(answer.problem, '', tell);
    spool.order({ kind: 'submitted', job: answer });
    this.#silentSince = null;
    queue.hurry();
    return null;
  }

  /** A command that has started needs no controller, so it is waited for until its own time is up. */
  #bearWith(problem: string, id: string, tell: Teller): null {
    const { spool } = this;
    const isRunning = spool.find('started', id) && !spool.find('ended');
    const runsMs = isRunning ? (this.jobs.find((job) => job.id === id)?.limits.timeoutMs ?? 0) : 0;
    const { patienceMs } = this.#request;
    this.#silentSince ??= performance.now();
    if (performance.now() - this.#silentSince > patienceMs + runsMs)
      throw new BelayError(
        'environment',
        `Slurm has been out of service for ${formatDuration(patienceMs)}: ${problem}. Resume when it is back, or raise \`wait_minutes\`.`,
      );
    if (!spool.find('began')) tell('queued', problem);
    return null;
  }
}
