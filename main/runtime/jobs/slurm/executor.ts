import { Spool } from '#main/system/slurm/spool.ts';
import { belayHome } from '#main/system/store/home.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import type { Settings } from '#shared/schemas/settings.ts';
import type { SlurmSettings } from '#shared/schemas/slurm.ts';
import { lastLines } from '#shared/text.ts';
import { certificateVariables, inherit } from '../../workspace/policies.ts';
import type { SandboxedWorkspace } from '../../workspace/sandboxed-workspace.ts';
import {
  JobLostError,
  type Executor,
  type Job,
  type JobResult,
  type NewsListener,
  type OutputListener,
} from '../job.ts';
import { LocalExecutor } from '../local.ts';
import { Allocation, type Ending, type Request } from './allocation.ts';
import { isSetBySlurm } from './resources.ts';
import { idleMs, type Work } from './work.ts';

export interface SlurmOptions extends SlurmSettings {
  /** The command line of `node.ts`. */
  program: readonly string[];
  limits: Settings['limits'];
}

const usualPatienceMinutes = 240;
const gpuVariables = [
  'CUDA_HOME',
  'CUDA_PATH',
  'CUDA_DEVICE_ORDER',
  'ROCM_PATH',
  'HIP_PATH',
  'HSA_OVERRIDE_GFX_VERSION',
];
const proxyVariables = ['http_proxy', 'https_proxy', 'no_proxy', 'HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'];

/** Runs one workspace's measurements or tests on a Slurm cluster, and the rest here. They share an allocation until `release`. */
export class SlurmExecutor implements Executor {
  readonly #workspace: SandboxedWorkspace;
  readonly #options: SlurmOptions;
  readonly #local: LocalExecutor;
  readonly #following = new Map<string, AbortController>();
  readonly #heartbeat = setInterval(() => this.#keepAlive(), idleMs / 4).unref();
  #allocations: Allocation[];
  /** Allocations in a row that ended under a command, with no second result from any of them. */
  #losses: Ending[] = [];

  constructor(workspace: SandboxedWorkspace, options: SlurmOptions) {
    this.#workspace = workspace;
    this.#options = options;
    this.#local = new LocalExecutor(workspace);
    this.#allocations = Spool.allIn<Work>(workspace.folders.jobs).map(
      (spool) => new Allocation(spool, this.#request, true),
    );
  }

  get holdsNode(): boolean {
    return this.#allocations.length > 0;
  }

  isRemote(purpose: Job['purpose']): boolean {
    return this.#options.jobs.some((it) => it === purpose);
  }

  async submit(job: Job): Promise<void> {
    if (!this.isRemote(job.purpose)) {
      // Setup comes between the measurements of one comparison. Anything else would leave the node idle for nothing.
      if (job.purpose !== 'setup') await this.release();
      return this.#local.submit(job);
    }
    if (this.#holderOf(job.id)) return;
    const { folders, toolchain, registries, grants, gitFeatures, folder, services, workTree } = this.#workspace;
    let allocation = this.#allocations.find(({ isOpen }) => isOpen);
    if (!allocation)
      this.#allocations.push((allocation = new Allocation(Spool.create(folders.jobs), this.#request, false)));
    const { submodules } = workTree;
    const place = { folders, toolchain, registries, grants, gitFeatures, folder, services, workTree: { submodules } };
    allocation.order({ job, place, memoryGB: this.#options.limits.memory_gb });
  }

  async attach(id: string, onOutput: OutputListener, onNews: NewsListener = () => {}): Promise<JobResult> {
    const allocation = this.#holderOf(id);
    if (!allocation) return this.#local.attach(id, onOutput);
    const controller = new AbortController();
    this.#following.set(id, controller);
    try {
      const outcome = await allocation.follow(id, { onOutput, onNews, signal: controller.signal });
      if ('is' in outcome) {
        await allocation.spool.close();
        return this.#afterEnding(allocation, id, outcome, onNews);
      }
      if (allocation.jobs.length > 1) this.#losses = [];
      return outcome;
    } catch (error) {
      // Whoever called goes on to rearrange the workspace, so the node must have let go of it.
      await allocation.spool.close();
      throw error;
    } finally {
      this.#following.delete(id);
    }
  }

  cancel(id: string): void {
    this.#following.get(id)?.abort();
    this.#local.cancel(id);
  }

  leftBehind(ids: readonly string[]): Job[] {
    return ids.flatMap((id) => {
      const holder = this.#holderOf(id);
      const counts = id === ids.at(-1) || holder?.spool.find('finished', id);
      return (counts && holder?.jobs.find((job) => job.id === id)) || [];
    });
  }

  async release(): Promise<void> {
    this.#losses = [];
    for (const { spool } of this.#allocations.splice(0)) {
      await spool.close();
      spool.remove();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#heartbeat);
    await this.release();
  }

  get #request(): Request {
    const { args, program, limits: chosen } = this.#options;
    const { env: granted, hosts } = this.#workspace.grants;
    const names = [...granted, ...certificateVariables, ...gpuVariables, ...(hosts.length > 0 ? proxyVariables : [])];
    return {
      args,
      program,
      env: {
        ...inherit(names.filter((name) => !isSetBySlurm(name))),
        BELAY_HOME: belayHome(),
        ELECTRON_RUN_AS_NODE: '1',
      },
      patienceMs: (chosen.wait_minutes ?? usualPatienceMinutes) * 60_000,
    };
  }

  #holderOf(id: string): Allocation | undefined {
    return this.#allocations.find(({ jobs }) => jobs.some((job) => job.id === id));
  }

  #keepAlive(): void {
    if (this.#following.size > 0) return;
    try {
      this.#allocations.find(({ isOpen }) => isOpen)?.spool.order({ kind: 'alive' });
    } catch {
      // The node then leaves, and the next command gets another.
    }
  }

  /** Running out of time or memory is the command's own result. Any other ending says nothing of it. */
  #afterEnding(allocation: Allocation, id: string, ending: Ending, onNews: NewsListener): JobResult {
    const { spool, job, jobs } = allocation;
    const { cause, reason, tail } = ending;
    const node = spool.find('began')?.node;
    // Where earlier commands used up part of the time, this one gets an allocation of its own before it is blamed.
    if (job && node && spool.find('started', id) && (cause === 'memory' || (cause === 'time' && jobs.length === 1))) {
      const overrun = { resource: 'memory', reason: `it used more memory than Slurm gave job ${job}` } as const;
      const limit = cause === 'time' ? { timedOut: true } : { timedOut: false, overrun };
      return { exitCode: null, ...limit, tail: `${tail}\n${spool.log}`, report: null, root: '', slurm: { job, node } };
    }
    this.#losses = [...(jobs.length > 2 ? [] : this.#losses), ending];
    const problem = this.#hopelessness(spool.log);
    if (problem) throw new BelayError('environment', problem);
    onNews({ job, state: 'lost', detail: reason });
    throw new JobLostError(
      `Slurm job ${job} was lost: ${reason}.${cause === 'fault' ? ` ${lastLines(spool.log, 5)}` : ''}`,
    );
  }

  #hopelessness(log: string): string | null {
    const losses = this.#losses;
    const count = (cause: Ending['cause']): number => losses.filter((it) => it.cause === cause).length;
    if (count('time') >= limits.slurmFaults)
      return 'Slurm’s time limit keeps ending a job before two commands have run in it. Raise `--time` in the project’s `slurm.args`.';
    if (count('fault') + count('memory') >= limits.slurmFaults)
      return `${limits.slurmFaults} Slurm jobs in a row ended early. The nodes must see ${this.#workspace.folders.jobs}, Belay and its Node at the same paths as this machine does.\n${lastLines(log, 10)}`.trim();
    return losses.length >= limits.slurmLosses
      ? `${losses.length} Slurm jobs in a row were lost, the last because ${losses.at(-1)?.reason}. Resume later, or choose another partition.`
      : null;
  }
}
