import type { LaneState } from '#shared/ledger/state.ts';
import { placeOfCommands } from '#shared/wording/settings.ts';
import { runBaseline } from './baseline.ts';
import type { CommandRunner } from './command-runner.ts';
import { suiteFor } from './commands.ts';
import { runWithFlakeRetry } from './suite.ts';
import type { Verdict } from './verdict.ts';

// The checks that every mode puts a project through: before any work, after all of it, and on a merge.

export async function baseline(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const verdict = await runBaseline(runner, state, await suiteFor(state, runner, state.head.tree));
  if (verdict.verdict === 'pass' || verdict.advised) return verdict;
  const blocked = networkNote(state.blockedHosts, verdict.run?.tail ?? '');
  const remedy = `Mend that and commit, or set \`setup\` and \`test\` in ${placeOfCommands(state.settings)}. Failing tests are excused only when a report in $BELAY_REPORT names them and others pass.`;
  return { ...verdict, reason: `The project is red before any work. ${verdict.reason}${blocked} ${remedy}` };
}

function networkNote(blockedHosts: readonly string[], output: string): string {
  if (blockedHosts.length > 0)
    return ` The sandbox blocked ${blockedHosts.join(', ')}; \`hosts\` in config.toml allows a host.`;
  // A program that ignores the proxy is never seen to be blocked: it just cannot look a name up.
  return /EAI_AGAIN|Temporary failure in name resolution/.test(output)
    ? ' Something tried to reach the network directly. The sandbox offers only $HTTPS_PROXY, to the `hosts` in config.toml.'
    : '';
}

export async function cleanCheckout(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  await runner.cleanCheckout(state.head.tree);
  return runWithFlakeRetry(
    runner,
    await suiteFor(state, runner, state.head.tree),
    runner.loadResults(state.reference?.results),
  );
}

/** A merge may stop short of the task that mended a failing test, so it is the baseline's failures that are excused. */
export async function judgeMerge(state: LaneState, runner: CommandRunner, tree: string): Promise<Verdict> {
  await runner.cleanCheckout(tree);
  const reference = runner.loadResults(state.verdicts.baseline?.tests?.results);
  return runWithFlakeRetry(runner, { ...(await suiteFor(state, runner, tree)), reference }, reference);
}
