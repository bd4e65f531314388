import { namesIn } from '#main/system/files/folders.ts';
import { GB, memoryLimit } from '#main/system/platform/memory.ts';
import { sizeWords, type Overrun } from '#main/system/sandbox/resources/limits.ts';

// What Slurm has given the job that this process runs in.

// Not SLURM_NTASKS and its kin, which make training libraries look for peers that a sandbox cannot reach.
const passedIn = [
  'SLURM_JOB_ID',
  'SLURMD_NODENAME',
  'SLURM_CPUS_ON_NODE',
  'SLURM_CPUS_PER_TASK',
  'SLURM_GPUS_ON_NODE',
  'SLURM_JOB_GPUS',
  'CUDA_VISIBLE_DEVICES',
  'ROCR_VISIBLE_DEVICES',
  'GPU_DEVICE_ORDINAL',
  'ZE_AFFINITY_MASK',
];

export function isSetBySlurm(name: string): boolean {
  return passedIn.includes(name);
}

export function givenVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(passedIn.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
}

/**
 * A job with a GPU gets the devices of them all, as it would with no sandbox. Slurm's variables and its cgroup pick its
 * own by their place among the rest, so with fewer devices the numbers would mean other cards.
 */
export function givenDevices(env: NodeJS.ProcessEnv, inDev = namesIn('/dev')): string[] {
  const hasGpu = [env.SLURM_JOB_GPUS, env.CUDA_VISIBLE_DEVICES, env.ROCR_VISIBLE_DEVICES].some(
    (list) => list && list !== 'NoDevFiles',
  );
  if (!hasGpu) return [];
  const isGpu = (name: string): boolean =>
    /^(nvidia(\d+|ctl|-uvm|-uvm-tools|-modeset)|kfd)$/.test(name) ||
    (/^(dri|nvidia-caps)$/.test(name) && namesIn(`/dev/${name}`).length > 0);
  return inDev.filter(isGpu).map((name) => `/dev/${name}`);
}

/** A node whose memory was never configured is said to have 1 MB. */
const leastMegabytes = 32;

function slurmMemory(env: NodeJS.ProcessEnv): number | null {
  const megabytes = Number(env.SLURM_MEM_PER_NODE) || Number(env.SLURM_MEM_PER_CPU) * Number(env.SLURM_CPUS_ON_NODE);
  return megabytes >= leastMegabytes ? megabytes * 1024 ** 2 : null;
}

/** What Slurm gave, or else the usual share of the node. `memory_gb` can only lower that. */
export function givenMemory(env: NodeJS.ProcessEnv, memoryGB = Infinity): number {
  const given = slurmMemory(env);
  return given ? Math.floor(Math.min(given, memoryGB * GB)) : memoryLimit(memoryGB);
}

/** Where the limit was Slurm's, raising `memory_gb` would not help. */
export function namingSlurm(overrun: Overrun, env: NodeJS.ProcessEnv, limitBytes: number): Overrun {
  if (!overrun.reason.includes('memory_gb') || limitBytes !== slurmMemory(env)) return overrun;
  return { ...overrun, reason: `it used more than the ${sizeWords(limitBytes)} of memory that Slurm gave the job` };
}
