import type { CampaignState } from '#shared/ledger/state.ts';
import { proofTally } from '#shared/wording.ts';
import type { Mode } from '../../director/mode.ts';
import type { Bench } from '../../gates/bench.ts';
import { runSuite } from '../../gates/suite.ts';
import type { Verdict } from '../../gates/verdict.ts';
import { suiteFor } from './commands.ts';
import { green, runWithFlakeRetry } from './green.ts';
import { intake, refresh } from './intake.ts';
import { next } from './next.ts';
import { red } from './red.ts';
import { closingReport, progress } from './reports.ts';

async function baseline(state: CampaignState, bench: Bench): Promise<Verdict> {
  const verdict = await runSuite(bench, { ...(await suiteFor(state, bench, state.head.tree)), reference: 'baseline' });
  if (verdict.verdict === 'pass') return verdict;
  const blocked = networkNote(state.blockedHosts, verdict.run?.tail ?? '');
  const remedy =
    'Mend that and commit, or set `setup` and `test` in belay.toml. Failing tests are excused only when a report in $BELAY_REPORT names them and others pass.';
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

async function cleanCheckout(state: CampaignState, bench: Bench): Promise<Verdict> {
  await bench.cleanCheckout(state.head.tree);
  return runWithFlakeRetry(
    bench,
    await suiteFor(state, bench, state.head.tree),
    bench.loadResults(state.autodev.reference?.results),
  );
}

/** A merge may stop short of the task that mended a failing test, so it is the baseline's failures that are excused. */
async function judgeMerge(state: CampaignState, bench: Bench, tree: string): Promise<Verdict> {
  await bench.cleanCheckout(tree);
  const reference = bench.loadResults(state.verdicts.baseline?.tests?.results);
  return runWithFlakeRetry(bench, { ...(await suiteFor(state, bench, tree)), reference }, reference);
}

function accounted({ autodev: { tasks }, head }: CampaignState): Verdict {
  const open = tasks.some(({ proof }) => proof === null);
  return { verdict: open ? 'fail' : 'pass', reason: `Tasks: ${proofTally(tasks)}.`, tree: head.tree };
}

export const autodev: Mode = {
  name: 'autodev',
  role: 'implementer',
  next,
  checks: {
    baseline,
    red,
    green,
    'tasks-accounted': accounted,
    'clean-checkout': cleanCheckout,
  },
  intake,
  refresh,
  judgeMerge,
  draft: ({ autodev: { goal, track } }) => (goal && track ? track.plan : null),
  progress,
  closingReport,
};
