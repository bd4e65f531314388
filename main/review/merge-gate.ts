import { mergeSubject, type CampaignState } from '#shared/ledger/state.ts';
import { gateCommands } from '#shared/pack.ts';
import { projectGates } from '#shared/review.ts';
import { Bench } from '../gates/bench.ts';
import { commandCheck, runGate } from '../gates/run-gate.ts';
import type { Verdict } from '../gates/verdict.ts';
import { fetchRefs } from '../git/refs.ts';
import { modes } from '../modes/index.ts';
import { rehearseWalls, requireWalls } from '../sandbox/canary.ts';
import { agentPolicy, noNeeds } from '../sandbox/policies.ts';
import { loadSettings } from '../settings/load.ts';
import type { Ledger } from '../store/ledger.ts';
import { claim } from '../workspace/pool.ts';
import { openSite, startFromBase } from '../workspace/site.ts';

/** Runs the gates on exactly the tree of `commit`, in the sandbox of an idle workspace. */
export async function judgeInSandbox(ledger: Ledger, commit: string, signal: AbortSignal): Promise<Verdict> {
  const { start, head } = ledger.state;
  const project = { ...loadSettings(start.repo), settings: ledger.state.settings };
  await using site = await openSite({ repo: start.repo, project, commit, tools: gateCommands(start.pack) });
  const walls = await rehearseWalls(site.sandbox, agentPolicy(site, noNeeds), site.workspace);
  requireWalls(walls);
  claim(site.workspace, null);
  const tree = await startFromBase(site, { branch: start.base, commit }, null);
  await fetchRefs(site.workspace.gitDir, start.repo, [`+${head.commit}:refs/belay/${start.id}/branch`]);
  return await runGate({
    ledger,
    bench: new Bench({ site, outputFolder: ledger.files.output, signal }),
    sandbox: { helper: site.sandbox.helper, walls },
    gate: 'merge-result',
    subject: mergeSubject,
    check: (state, bench) => judge(state, bench, tree),
  });
}

async function judge(state: CampaignState, bench: Bench, tree: string): Promise<Verdict> {
  const verdict = await modes[state.start.mode].judgeMerge(state, bench, tree);
  if (verdict.verdict !== 'pass') return verdict;
  for (const { name, command } of projectGates(state)) {
    const added = await commandCheck(command, tree)(state, bench);
    if (added.verdict !== 'pass') return { ...added, reason: `Gate ${name}: ${added.reason}` };
  }
  return verdict;
}
