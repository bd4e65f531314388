import { randomInt } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { CommandRun, CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { howItFailed } from '#main/runtime/gates/verdict.ts';
import { takeLease, tryLease, type Lease } from '#main/system/files/lease.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { listSome, slug } from '#shared/text.ts';
import { MetricReader, type Score } from './metric.ts';

export interface MeasureRequest {
  spec: ResearchSpec;
  command: string;
  tree: string;
  setup: string | null;
  timeoutMs: number;
  /** That of the earlier scores, if there are any. A timer that goes from `950ms` to `1.02s` has not got faster. */
  unit: string | undefined;
  /** No agent has touched the tree, so what the command writes there is its own by-product. */
  trusted: boolean;
}

/** One measurement of exactly one tree: with the agent gone, fresh scratch, a fresh seed, no other beside it, and no trace after it. */
export async function measure(
  runner: CommandRunner,
  request: MeasureRequest,
): Promise<Score & { seed: number; run: CommandRun; tookMs?: number }> {
  const { spec, command, tree, setup, timeoutMs, unit, trusted } = request;
  // Below 2³¹, which every random number generator takes.
  const seed = Number(runner.earlier.find(tree, command)?.env.BELAY_SEED ?? randomInt(2 ** 31));
  await runner.stopAgent();
  const failedSetup = await runner.setUp(tree, setup, timeoutMs);
  if (failedSetup) return { seed, run: failedSetup, problem: `Setup failed: ${howItFailed(failedSetup)}.` };
  // On a cluster it is for Slurm to keep jobs apart.
  using _alone = runner.executor.isRemote?.('measure') ? null : await takeTheMachine(runner);
  runner.workspace.clearScratch();
  runner.note(`BELAY_SEED=${seed}`);
  const reader = new MetricReader(spec);
  const options = { env: { BELAY_SEED: String(seed) }, onOutput: reader.write.bind(reader) };
  const { workspace, clock } = runner;
  const timedRun = async (): Promise<{ run: CommandRun; tookMs: number }> => {
    const began = clock.monotonic();
    const run = await runner.run(command, timeoutMs, { ...options, purpose: 'measure' });
    const tookMs = Math.round(clock.monotonic() - began);
    // The agent will run the benchmark too, and the files that this leaves must not count as its edits.
    if (trusted) await workspace.workTree.excludeUntracked();
    return { run, tookMs };
  };
  const { result, changed } = await runner.onTree(tree, () => workspace.discardWrites(timedRun), { trusted });
  const { run, tookMs } = result;
  if (run.exitCode !== 0) return { seed, run, problem: `${howItFailed(run)}.` };
  if (changed.length > 0)
    return { seed, run, problem: `\`${command}\` changed tracked files as it ran: ${listSome(changed)}.` };
  const score = reader.finish();
  if ('problem' in score) return { seed, run, problem: `\`${command}\` ${score.problem}.` };
  if (unit !== undefined && unit !== score.unit)
    return { seed, run, problem: `\`${command}\` changed its unit from "${unit}" to "${score.unit}".` };
  return { seed, run, tookMs, ...score };
}

async function takeTheMachine(runner: CommandRunner): Promise<Lease> {
  // Named after the host, since a cluster's machines often share a home folder.
  const path = join(belayHome(), 'leases', `measuring-${slug(hostname())}`);
  let lease = tryLease(path);
  if (!lease) runner.note('Waiting for another measurement on this machine to end.');
  while (!lease) {
    runner.signal.throwIfAborted();
    lease = await takeLease(path);
  }
  return lease;
}
