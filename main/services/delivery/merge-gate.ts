import { modes } from '#main/engine/modes/index.ts';
import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { commandCheck, runGate } from '#main/runtime/gates/run-gate.ts';
import type { Verdict } from '#main/runtime/gates/verdict.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { claim } from '#main/runtime/workspace/pool.ts';
import { fetchRefs } from '#main/system/git/refs.ts';
import { LaneLedger } from '#main/system/store/lane-ledger.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { mergeSubject, type LaneState } from '#shared/ledger/state.ts';
import { projectGates } from '#shared/policy/review.ts';
import { gateCommands } from '#shared/schemas/pack.ts';
import { projectSettings } from '../project/open.ts';
import { executorFor } from '../runner/executor.ts';

/** Runs the gates on exactly the tree of `commit`, in the sandbox of an idle workspace. */
export async function judgeInSandbox(ledger: Ledger, commit: string, signal: AbortSignal): Promise<Verdict> {
  const { start, head } = ledger.state;
  const project = { ...projectSettings(start.repo, ledger.state.settings.folder), settings: ledger.state.settings };
  await using workspace = await openWorkspace({ repo: start.repo, project, commit, tools: gateCommands(start.pack) });

  claim(workspace.folders, null);
  const tree = await workspace.startFrom({ branch: start.base, commit }, null);
  await fetchRefs(workspace.folders.gitDir, start.repo, [`+${head.commit}:refs/belay/${start.id}/branch`]);
  await using executor = executorFor(workspace, project);
  return await runGate({
    ledger: new LaneLedger(ledger),
    runner: new CommandRunner({
      workspace,
      executor,
      outputFolder: ledger.files.output,
      signal,
    }),

    gate: 'merge-result',
    subject: mergeSubject,
    check: (state, runner) => judge(state, runner, tree),
  });
}

async function judge(state: LaneState, runner: CommandRunner, tree: string): Promise<Verdict> {
  const verdict = await modes[state.start.mode].judgeMerge(state, runner, tree);
  if (verdict.verdict !== 'pass') return verdict;
  for (const { name, command } of projectGates(state)) {
    const added = await commandCheck(command, tree)(state, runner);
    if (added.verdict !== 'pass') return { ...added, reason: `Gate ${name}: ${added.reason}` };
  }
  return verdict;
}
