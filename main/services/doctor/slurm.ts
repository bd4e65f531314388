import { CommandRunner, type CommandRunnerOptions } from '#main/runtime/gates/command-runner.ts';
import { howItFailed } from '#main/runtime/gates/verdict.ts';
import type { SlurmSettings } from '#shared/schemas/slurm.ts';
import { formatDuration, lastLines } from '#shared/text.ts';
import { slurmWords } from '#shared/wording/slurm.ts';
import type { Finding } from './agents.ts';

const longestWaitMs = 10 * 60_000;
const probe = 'echo "gpus:${CUDA_VISIBLE_DEVICES:-$ROCR_VISIBLE_DEVICES}"';

/** Sends one job just as a night would. `onWait` hears why it waits. */
export async function checkSlurm(
  options: CommandRunnerOptions,
  { jobs: [purpose] }: SlurmSettings,
  onWait: (text: string) => void,
): Promise<Finding> {
  const patience = AbortSignal.timeout(longestWaitMs);
  let latest = '';
  const runner = new CommandRunner({
    ...options,
    signal: AbortSignal.any([options.signal, patience]),
    onNews: (news) => onWait((latest = slurmWords(news))),
  });
  try {
    const run = await runner.despiteLosses(() => runner.run(probe, 60_000, { purpose }));
    if (run.exitCode !== 0 || !run.slurm)
      return { state: 'failed', detail: `On the cluster, ${howItFailed(run)}.\n${lastLines(run.tail, 15)}` };
    const gpus = /^gpus:(.+)$/m.exec(run.tail)?.[1];
    return `Job ${run.slurm.job} ran on ${run.slurm.node}, whose sandbox passed the rehearsal. Slurm gave it ${gpus ? `GPU ${gpus}` : 'no GPU'}.`;
  } catch (error) {
    if (!patience.aborted) throw error;
    const detail = `${latest} It was cancelled after ${formatDuration(longestWaitMs)}, so no node has been tried.`;
    return { state: 'warning', detail };
  }
}
