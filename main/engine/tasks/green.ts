import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { suiteFor } from '#main/runtime/gates/commands.ts';
import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import type { TestResults } from '#main/runtime/gates/test-report.ts';
import type { Verdict } from '#main/runtime/gates/verdict.ts';
import type { Change } from '#main/system/git/objects.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { projectGates } from '#shared/policy/review.ts';
import { listSome } from '#shared/text.ts';
import { knownResults, suiteAtRed } from './known-results.ts';
import { movedResults, scriptName } from './moved-results.ts';
import { runForTask } from './quick.ts';
import { calledScripts, movedRunnerConfig, runsPackageScripts } from './yardstick.ts';

/** Passes when the tests and checks pass, the red tests among them, and the yardstick has not moved undeclared. */
export async function green(state: LaneState, runner: CommandRunner): Promise<Verdict> {
  const { cursor } = state.lane;
  const request = await suiteFor(state, runner, state.lane.tree);
  const atRed = await suiteAtRed(state, runner);
  const verdict = await runForTask(state, runner, request);
  if (verdict.verdict !== 'pass') return verdict;
  const unresolved = await unresolvedConflicts(state, runner);
  if (unresolved.length > 0)
    return { ...verdict, verdict: 'fail', reason: `Conflict markers are left in ${listSome(unresolved)}.` };
  if (!verdict.run) return { ...verdict, verdict: 'none', reason: 'There is no command to judge this by.' };

  const now = verdict.results ?? null;
  // A test that quick_test did not select is not lost, and it has vouched for the red tests already.
  const moved = verdict.facts?.quick === 'decided' ? [] : movedResults(knownResults(state, runner), atRed, now);
  // The base is free to drop tests of its own, so a merge from it is held to its files only.
  const results = state.lane.incoming ? [] : [...moved, ...(await emptiedFiles(state.lane.tree, runner, now, atRed))];
  const yardstick = [...(await movedFiles(state, runner)), ...results];
  const isTest = testFileMatcher(state);
  const implemented = (await runner.git.diff(state.head.tree, state.lane.tree)).some(({ path }) => !isTest(path));
  const facts = { ...verdict.facts, implemented, yardstick: yardstick.slice(0, limits.namesInRow) };
  if (yardstick.length === 0 || cursor?.declared.changed_tests) return { ...verdict, facts };
  const reason = `The commands pass, but what they measure has changed: ${listSome(yardstick, 10)}. Undo that, or reply with "changed_tests" and say why it had to change.`;
  return { ...verdict, verdict: 'fail', reason, facts };
}

async function movedFiles(state: LaneState, runner: CommandRunner): Promise<string[]> {
  const {
    head,
    lane: { tree, incoming, cursor },
  } = state;
  const isTest = testFileMatcher(state);
  const sinceCommit = (await runner.git.diff(incoming?.tree ?? head.tree, tree)).filter(
    ({ path }) => !incoming?.conflicts.includes(path),
  );
  const redTree = cursor?.red?.tree;
  const moved = new Set(
    sinceCommit.filter(({ path, status }) => isTest(path) && status === 'D').map(({ path }) => `${path} was deleted`),
  );
  for (const change of redTree ? await runner.git.diff(redTree, tree) : sinceCommit) {
    if (!isTest(change.path) || change.status === 'A') continue;
    if (change.status === 'D') moved.add(`${change.path} was deleted`);
    else if (redTree) moved.add(`${change.path} was edited after the red gate`);
    // With no red step, adding to a test file is how tests of existing code get written.
    else if ((await runner.git.lines(change)).removed.some((line) => line.trim() !== ''))
      moved.add(`${change.path} had lines changed or removed`);
  }
  const config = await movedConfig(state, runner, sinceCommit);
  return [...moved, ...config.map((path) => `${path} changed how the tests run`)];
}

async function movedConfig(state: LaneState, runner: CommandRunner, changes: readonly Change[]): Promise<string[]> {
  const known = state.reference?.commands;
  if (!known?.test) return [];
  const commands = { ...known, checks: [...known.checks, ...projectGates(state).map(({ command }) => command)] };
  const manifest = runsPackageScripts(commands) ? await runner.git.read(`${state.head.tree}:package.json`) : '';
  const scripts = calledScripts(commands, manifest);
  // With `sh test.sh`, the script is where tests are written or listed, so the rules for test files apply instead.
  const isTest = testFileMatcher(state);
  const runners = scripts.filter((path) => !isTest(path));
  return movedRunnerConfig(runner.git, changes, commands, runners);
}

async function unresolvedConflicts({ lane: { incoming, tree } }: LaneState, runner: CommandRunner): Promise<string[]> {
  const paths = incoming?.conflicts ?? [];
  const texts = await Promise.all(paths.map((path) => runner.git.read(`${tree}:${path}`)));
  return paths.filter((_, index) => /^(<{7}|>{7}) /m.test(texts[index] ?? ''));
}

/** Node's runner reports a file that exits before its tests as one passing test, under the file's name. */
async function emptiedFiles(
  tree: string,
  runner: CommandRunner,
  now: TestResults | null,
  atRed: TestResults | null,
): Promise<string[]> {
  const paths = (atRed?.failed ?? []).filter((name) => scriptName.test(name) && now?.passed.includes(name));
  const texts = await Promise.all(paths.map((path) => runner.git.read(`${tree}:${path}`)));
  return paths
    .filter((_, index) => /^\s*(await )?(test|it|describe)\(/m.test(texts[index] ?? ''))
    .map((path) => `${path} ends before any of its tests has run`);
}
