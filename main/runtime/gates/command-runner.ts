import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import type { CappedLog } from '#main/system/files/capped-log.ts';
import { readJson } from '#main/system/files/json.ts';
import { systemClock, type Clock } from '#main/system/platform/clock.ts';
import { redact, redactData, RedactingStream, redactTail } from '#main/system/secrets/redact.ts';
import { limits } from '#shared/limits.ts';
import { slurmWords } from '#shared/wording/slurm.ts';
import {
  JobLostError,
  type Executor,
  type Job,
  type JobOutcome,
  type JobResult,
  type NewsListener,
  type OutputListener,
} from '../jobs/job.ts';
import { isManifest } from '../toolchains/index.ts';
import type { WorkspaceGit } from '../workspace/workspace-git.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { EarlierJobs } from './earlier-jobs.ts';
import type { SuiteResults } from './suite-results.ts';
import { readTestReports, withCurrentNames, type TestResults } from './test-report.ts';

export interface CommandRun extends JobOutcome {
  command: string;
  results: TestResults | null;
  durationMs: number;
}

export interface CommandRunnerOptions {
  workspace: Workspace;
  executor: Executor;
  /** Where logs and per-test results are kept. */
  outputFolder: string;
  signal: AbortSignal;
  clock?: Clock;
  secrets?: readonly string[];
  /** Ends the agent's processes, and tells whether there were any. */
  stopAgent?: () => Promise<boolean>;
  /** Hears how a job fares on a cluster, outside any gate. */
  onNews?: NewsListener;
}

/** What a gate runs its commands with. Each becomes a job on an exact tree, and its output goes to the gate's log. */
export class CommandRunner {
  readonly workspace: Workspace;
  readonly git: WorkspaceGit;
  readonly signal: AbortSignal;
  /** Its `monotonic` counts a job on a cluster by the time that it ran, and not by the wait for it. */
  readonly clock: Pick<Clock, 'now' | 'monotonic'>;
  readonly executor: Executor;
  readonly earlier = new EarlierJobs();
  readonly stopAgent: () => Promise<boolean>;
  /** The gate that is running. `doctor` and a trial measurement run commands outside any. */
  gate: { log: CappedLog; recordJob(job: Job): void; recordNews: NewsListener } | null = null;
  readonly #options: CommandRunnerOptions;
  #tree = '';
  #waitedMs = 0;
  #lastSetup: { command: string; tree: string } | null = null;
  /** Paths that the commands themselves are known to write. The baseline's are saved, for a resume or a merge. */
  readonly #byProducts: Set<string>;
  readonly #byProductsFile: string;

  constructor(options: CommandRunnerOptions) {
    this.workspace = options.workspace;
    this.git = options.workspace.git;
    this.signal = options.signal;
    const clock = options.clock ?? systemClock;
    this.clock = { now: () => clock.now(), monotonic: () => clock.monotonic() - this.#waitedMs };
    this.executor = options.executor;
    this.stopAgent = options.stopAgent ?? (() => Promise.resolve(false));
    this.#options = options;
    this.#byProductsFile = join(options.outputFolder, 'by-products.json');
    this.#byProducts = new Set(readJson(this.#byProductsFile, z.array(z.string())));
  }

  /** Adds a line of Belay's own to the gate's log. */
  note(text: string): void {
    this.gate?.log.write(`${redact(text, this.#spellings)}\n`);
  }

  /** Leaves nothing in the workspace but `tree`: no agent, no ignored file, no scratch. */
  async cleanCheckout(tree: string): Promise<void> {
    await this.stopAgent();
    await this.workspace.workTree.scrub(tree, { ignored: true });
    this.workspace.clearScratch();
    await this.workspace.copyGrantedFiles();
    this.#lastSetup = null;
  }

  /** Runs setup on `tree` unless it has run since the manifests last changed. Returns the run if it failed. */
  async setUp(tree: string, command: string | null, timeoutMs: number): Promise<CommandRun | null> {
    if (!command) return null;
    const last = this.#lastSetup;
    const fresh =
      last?.command === command && !(await this.git.diff(last.tree, tree)).some(({ path }) => isManifest(path));
    this.#lastSetup = fresh ? { command, tree } : null;
    if (fresh) return null;
    await this.#checkout(tree);
    const run = await this.run(command, timeoutMs, { policy: 'setup' });
    await this.workspace.workTree.excludeUntracked();
    if (run.exitCode !== 0) return run;
    this.#lastSetup = { command, tree };
    return null;
  }

  /**
   * Runs `work` on exactly `tree`. If the files change meanwhile, an agent's leftover process may have done it, so the
   * agent is ended and `work` runs again. `changed` lists the tracked files that changed even then. With `trusted`, no
   * agent has touched the tree, so whatever changes is the commands' own by-product.
   */
  async onTree<T>(
    tree: string,
    work: () => Promise<T>,
    options = { trusted: false },
  ): Promise<{ result: T; changed: string[] }> {
    const { workTree } = this.workspace;
    for (;;) {
      await this.#checkout(tree);
      const result = await work();
      if (options.trusted) await workTree.excludeUntracked();
      const changes = (await this.git.diff(tree, await workTree.recheck())).filter(
        ({ path }) => !this.#byProducts.has(path),
      );
      if (changes.length > 0 && (await this.stopAgent())) {
        this.note('\nFiles changed while the commands ran. Running them again with the agent stopped.');
        continue;
      }
      const harmless = changes.filter(({ status }) => options.trusted || status === 'A');
      for (const { path } of harmless) this.#byProducts.add(path);
      if (options.trusted && harmless.length > 0)
        writeFileSync(this.#byProductsFile, JSON.stringify([...this.#byProducts]));
      return { result, changed: changes.filter((change) => !harmless.includes(change)).map(({ path }) => path) };
    }
  }

  /** Runs one command as a job. Call it from within `onTree`. */
  async run(
    command: string,
    timeoutMs: number,
    {
      policy = 'command',
      env = {},
      onOutput,
      purpose = policy === 'setup' ? 'setup' : 'tests',
    }: Partial<Pick<Job, 'policy' | 'env' | 'purpose'>> & { onOutput?: OutputListener } = {},
  ): Promise<CommandRun> {
    const log = this.gate?.log;
    const spellings = this.#spellings;
    const redacting = (stream: 'stdout' | 'stderr'): RedactingStream =>
      new RedactingStream(spellings, (text) => {
        onOutput?.(text, stream);
        log?.write(text);
      });
    const streams = { stdout: redacting('stdout'), stderr: redacting('stderr') };
    const wanted: Job = { id: randomUUID(), tree: this.#tree, command, env, policy, purpose, limits: { timeoutMs } };
    const job = this.earlier.standIn(wanted);
    log?.writePastCap(`$ ${redact(command, spellings)}\n`);
    const began = this.clock.monotonic();
    const {
      report,
      moreReports = [],
      root,
      ...run
    } = await this.#execute(job, (text, stream) => {
      if (onOutput || log?.full === false) streams[stream].write(stripVTControlCharacters(text));
    });
    for (const stream of Object.values(streams)) stream.end();
    const durationMs = Math.round(this.clock.monotonic() - began);
    const wasCut = run.tail.length >= limits.outputTailChars;
    const tail = (wasCut ? redactTail : redact)(stripVTControlCharacters(run.tail), spellings);
    const ending = run.timedOut
      ? `stopped at its time limit of ${Math.round(timeoutMs / 1000)} s`
      : run.overrun
        ? `ended because ${run.overrun.reason}`
        : run.unready
          ? 'not run'
          : `exit code ${run.exitCode}`;
    const where = run.slurm ? `, in Slurm job ${run.slurm.job} on ${run.slurm.node}` : '';
    log?.writePastCap(`${log.full ? tail : ''}[${ending}${where}]\n\n`);
    if (log?.error) throw log.error;
    const results = redactData(readTestReports([report ?? '', ...moreReports], root), spellings);
    return { ...run, tail, command, durationMs, results };
  }

  /** Does `work` again from its start whenever the cluster loses one of its jobs, so that nothing half done is judged. */
  async despiteLosses<T>(work: () => Promise<T> | T): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof JobLostError)) throw error;
        this.note(`${error.message} Starting again.\n`);
      }
    }
  }

  /** Waits for a submitted job, and cancels it if the user stops. */
  async attach(id: string, onOutput: OutputListener, onNews?: NewsListener): Promise<JobResult> {
    using _onStop = addAbortListener(this.signal, () => this.executor.cancel(id));
    return await this.executor.attach(id, onOutput, onNews);
  }

  saveResults(name: string, results: TestResults): void {
    writeFileSync(join(this.#options.outputFolder, name), JSON.stringify(results), { flush: true });
  }

  loadResults(name: string | null | undefined): SuiteResults | null {
    return name
      ? withCurrentNames(JSON.parse(readFileSync(join(this.#options.outputFolder, name), 'utf8')) as TestResults)
      : null;
  }

  get #spellings(): string[] {
    return [...this.workspace.spellings, ...(this.#options.secrets ?? [])];
  }

  async #checkout(tree: string): Promise<void> {
    await this.workspace.workTree.checkout(tree);
    this.#tree = tree;
  }

  async #execute(job: Job, onOutput: OutputListener): Promise<JobResult> {
    const { executor, signal } = this.#options;
    signal.throwIfAborted();
    this.gate?.recordJob(job);
    this.workspace.workTree.markDirty();
    const began = this.clock.monotonic();
    await executor.submit(job);
    let tookMs = 0;
    try {
      const result = await this.attach(job.id, onOutput, (news) => {
        if (news.state === 'queued') this.note(slurmWords(news));
        (this.gate?.recordNews ?? this.#options.onNews)?.(news);
      });
      tookMs = result.slurm?.tookMs ?? 0;
      return result;
    } finally {
      if (executor.isRemote?.(job.purpose)) this.#waitedMs += this.clock.monotonic() - began - tookMs;
    }
  }
}
