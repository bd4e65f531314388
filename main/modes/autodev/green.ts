import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { projectGates } from '#shared/review.ts';
import { listSome } from '#shared/text.ts';
import type { Bench } from '../../gates/bench.ts';
import { runWithFlakeRetry } from '../../gates/suite.ts';
import { without, type TestResults } from '../../gates/test-report.ts';
import type { Verdict } from '../../gates/verdict.ts';
import type { Change } from '../../git/objects.ts';
import { suiteFor } from '../../gates/commands.ts';
import { testFileMatcher } from '../../gates/test-files.ts';
import { calledScripts, movedRunnerConfig } from './yardstick.ts';

const scriptName = /^\S+\.[cm]?[jt]sx?$/;

/** Passes when the tests and checks pass, the red tests among them, and the yardstick has not moved undeclared. */
export async function green(state: CampaignState, bench: Bench): Promise<Verdict> {
  const { cursor } = state.autodev;
  const request = await suiteFor(state, bench, state.tree);
  const before = bench.loadResults(state.reference?.results);
  const atRed = bench.loadResults(cursor?.red?.results);
  const verdict = await runWithFlakeRetry(bench, request, before);
  if (verdict.verdict !== 'pass') return verdict;
  const unresolved = await unresolvedConflicts(state, bench);
  if (unresolved.length > 0)
    return { ...verdict, verdict: 'fail', reason: `Conflict markers are left in ${listSome(unresolved)}.` };
  if (!verdict.run) return { ...verdict, verdict: 'none', reason: 'There is no command to judge this by.' };

  const now = verdict.results ?? null;
  // The base is free to drop tests of its own, so a merge from it is held to its files only.
  const results = state.incoming
    ? []
    : [...movedResults(before, atRed, now), ...(await emptiedFiles(state.tree, bench, now, atRed))];
  const yardstick = [...(await movedFiles(state, bench)), ...results];
  const isTest = testFileMatcher(state);
  const implemented = (await bench.diff(state.head.tree, state.tree)).some(({ path }) => !isTest(path));
  const facts = { ...verdict.facts, implemented, yardstick: yardstick.slice(0, limits.namesInRow) };
  if (yardstick.length === 0 || cursor?.declared.changed_tests) return { ...verdict, facts };
  const reason = `The commands pass, but what they measure has changed: ${listSome(yardstick, 10)}. Undo that, or reply with "changed_tests" and say why it had to change.`;
  return { ...verdict, verdict: 'fail', reason, facts };
}

async function movedFiles(state: CampaignState, bench: Bench): Promise<string[]> {
  const { head, tree, autodev, incoming } = state;
  const isTest = testFileMatcher(state);
  const sinceCommit = (await bench.diff(incoming?.tree ?? head.tree, tree)).filter(
    ({ path }) => !incoming?.conflicts.includes(path),
  );
  const redTree = autodev.cursor?.red?.tree;
  const moved = new Set(
    sinceCommit.filter(({ path, status }) => isTest(path) && status === 'D').map(({ path }) => `${path} was deleted`),
  );
  for (const change of redTree ? await bench.diff(redTree, tree) : sinceCommit) {
    if (!isTest(change.path) || change.status === 'A') continue;
    if (change.status === 'D') moved.add(`${change.path} was deleted`);
    else if (redTree) moved.add(`${change.path} was edited after the red gate`);
    // With no red step, adding to a test file is how tests of existing code get written.
    else if ((await bench.lines(change)).removed.some((line) => line.trim() !== ''))
      moved.add(`${change.path} had lines changed or removed`);
  }
  const config = await movedConfig(state, bench, sinceCommit);
  return [...moved, ...config.map((path) => `${path} changed how the tests run`)];
}

async function movedConfig(state: CampaignState, bench: Bench, changes: readonly Change[]): Promise<string[]> {
  const known = state.reference?.commands;
  if (!known?.test) return [];
  const commands = { ...known, checks: [...known.checks, ...projectGates(state).map(({ command }) => command)] };
  const scripts = calledScripts(commands, await bench.read(`${state.head.tree}:package.json`));
  // With `sh test.sh`, the script is where tests are written or listed, so the rules for test files apply instead.
  const isTest = testFileMatcher(state);
  const runners = scripts.filter((path) => !isTest(path));
  return movedRunnerConfig(bench, changes, commands, runners);
}

async function unresolvedConflicts({ incoming, tree }: CampaignState, bench: Bench): Promise<string[]> {
  const paths = incoming?.conflicts ?? [];
  const texts = await Promise.all(paths.map((path) => bench.read(`${tree}:${path}`)));
  return paths.filter((_, index) => /^(<{7}|>{7}) /m.test(texts[index] ?? ''));
}

/** Node's runner reports a file that exits before its tests as one passing test, under the file's name. */
async function emptiedFiles(
  tree: string,
  bench: Bench,
  now: TestResults | null,
  atRed: TestResults | null,
): Promise<string[]> {
  const paths = (atRed?.failed ?? []).filter((name) => scriptName.test(name) && now?.passed.includes(name));
  const texts = await Promise.all(paths.map((path) => bench.read(`${tree}:${path}`)));
  return paths
    .filter((_, index) => /^\s*(await )?(test|it|describe)\(/m.test(texts[index] ?? ''))
    .map((path) => `${path} ends before any of its tests has run`);
}

export function movedResults(before: TestResults | null, atRed: TestResults | null, now: TestResults | null): string[] {
  const passing = now?.passed ?? [];
  // A runner may report a file without tests under the file's name, until it has some.
  const lost = without(before?.passed ?? [], passing).filter((name) => !scriptName.test(name) || passing.length === 0);
  const redFailures = without(atRed?.failed ?? [], before?.failed ?? []);
  const notPassing = without(redFailures, passing);
  // A file that fails to load is reported under its own name, and gives way to its tests' names once it loads.
  const gained = without(without(passing, atRed?.passed ?? []), redFailures).length > 0;
  const dodged = notPassing.filter((name) => !gained || now?.skipped.includes(name) || !namesAFile(name));
  return [
    ...lost.map((name) => `"${name}" passed before and no longer runs`),
    ...dodged.map((name) => `"${name}" failed at the red gate and has not passed`),
  ];
}

/** True for a path, a dotted module or a package, as against a test's own title. */
function namesAFile(name: string): boolean {
  return /[/.]\w|^(test_\w+|\w+_test)$|^Bail out!/.test(name.split(' > ').at(-1) ?? name);
}
