import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { mentionsFullDisk, requireRoom } from '#main/system/files/disk-space.ts';
import { readSandboxedFile } from '#main/system/files/sandboxed-file.ts';
import type { Overrun } from '#main/system/sandbox/resources/limits.ts';
import { runInSandbox } from '#main/system/sandbox/run.ts';
import type { Policy } from '#main/system/sandbox/sandbox.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { freeDisk } from '../workspace/free-disk.ts';
import { commandPolicy, setupPolicy, type PolicyInputs } from '../workspace/policies.ts';
import type { SandboxedWorkspace } from '../workspace/sandboxed-workspace.ts';
import { withThrowawayGit } from '../workspace/setup-git.ts';
import { enterFolder, serviceFailure, withServices } from '../workspace/services.ts';
import { findArtifacts } from './artifacts.ts';
import { quoteReportPath } from './bare-variables.ts';
import type { Executor, Job, JobResult, OutputListener } from './job.ts';
import { takeMoreReports } from './more-reports.ts';
import { withFreshBytecode } from './python-bytecode.ts';

/** A workspace, as far as a job needs it. */
export type Place = PolicyInputs & Pick<SandboxedWorkspace, 'sandbox' | 'folder' | 'services'>;

interface Running {
  controller: AbortController;
  result: Promise<JobResult>;
  /** Output that came before anybody attached. */
  unheard: Parameters<OutputListener>[];
  listener?: OutputListener;
}

/** Runs jobs in a workspace's own sandbox. They end with this process, so a resume runs their gate again. */
export class LocalExecutor implements Executor {
  readonly #workspace: SandboxedWorkspace;
  readonly #jobs = new Map<string, Running>();

  constructor(workspace: SandboxedWorkspace) {
    this.#workspace = workspace;
  }

  async submit(job: Job): Promise<void> {
    const controller = new AbortController();
    const hear: OutputListener = (...chunk) =>
      running.listener ? running.listener(...chunk) : running.unheard.push(chunk);
    const running: Running = { controller, unheard: [], result: runJob(this.#workspace, job, controller.signal, hear) };
    // A failure is reported by `attach`.
    running.result.catch(() => {});
    this.#jobs.set(job.id, running);
  }

  async attach(id: string, onOutput: OutputListener): Promise<JobResult> {
    const running = this.#jobs.get(id);
    if (!running) throw new Error(`There is no job ${id}.`);
    for (const chunk of running.unheard.splice(0)) onOutput(...chunk);
    running.listener = onOutput;
    return running.result.finally(() => this.#jobs.delete(id));
  }

  cancel(id: string): void {
    this.#jobs.get(id)?.controller.abort();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const id of this.#jobs.keys()) this.cancel(id);
  }
}

/** Runs a job on this machine. */
export async function runJob(
  workspace: Place,
  job: Job,
  signal: AbortSignal,
  onOutput: OutputListener,
): Promise<JobResult> {
  const { folders } = workspace;
  const isSetup = job.policy === 'setup';
  // Directly in scratch, whose own path no sandbox can replace with a link.
  const report = join(folders.scratch, `report-${job.id}`);
  const env = { BELAY_REPORT: report, ...job.env };
  const { timeoutMs } = job.limits;
  const priority = job.purpose === 'measure' ? 'normal' : 'low';
  const usual = isSetup ? setupPolicy(workspace) : commandPolicy(workspace);
  const policy: Policy = {
    ...usual,
    limits: { ...usual.limits, priority },
    ...(job.policy === 'offline' && { hosts: [] }),
  };
  const command = isSetup
    ? withThrowawayGit(folders, job.command)
    : withFreshBytecode(folders, withServices(workspace.services, quoteReportPath(job.command), policy));
  const script = `${enterFolder(workspace.folder)} || exit\n${command}`;
  const root = join(folders.tree, workspace.folder);
  try {
    const began = Date.now();
    const run = await runInSandbox(workspace.sandbox, policy, script, { env, timeoutMs, signal, onOutput });
    if (run.overrun?.resource === 'disk') {
      // An installation needs its files. And with nothing to delete, it may be another program that fills the disk.
      const freed = isSetup ? null : await freeDisk(workspace.sandbox, policy, run.overrun, began);
      if (!freed) throw shortOfDisk(run.overrun);
      run.overrun = freed;
    }
    // A command that ran out of room often frees some as it fails. Its words alone may be a test's own.
    requireRoom(folders.tree, run.exitCode !== 0 && mentionsFullDisk(run.tail) ? 100 : 1);
    const unready = serviceFailure(run);
    // With no exit code, no gate can take it for tests that ran and failed.
    if (unready) return { ...run, exitCode: null, unready, report: null, root };
    const artifacts = job.policy === 'command' ? await findArtifacts(folders.tree, workspace.folder, began) : undefined;
    return { ...run, report: readReport(report), moreReports: takeMoreReports(report), root, artifacts };
  } finally {
    rmSync(report, { recursive: true, force: true });
  }
}

function shortOfDisk({ reason }: Overrun): BelayError {
  return new BelayError('environment', `A command was ended because ${reason}. Free some space, then resume.`);
}

function readReport(path: string): string | null {
  const bytes = readSandboxedFile(path, limits.testReportBytes);
  if (bytes !== 'too_large') return bytes && new TextDecoder().decode(bytes);
  throw new BelayError(
    'environment',
    `The test report is over the limit of ${limits.testReportBytes / 1024 ** 2} MB. Leave captured output out of it.`,
  );
}
