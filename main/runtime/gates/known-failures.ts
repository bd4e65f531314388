import { encodePath, type TreeEdit } from '#main/system/git/objects.ts';
import { filesIn, fromTop } from '#main/system/git/project-folder.ts';
import { leafOf, leaveOutTests } from '../syntax/leave-out.ts';
import { ecosystems } from '../toolchains/index.ts';
import type { WorkspaceGit } from '../workspace/workspace-git.ts';
import type { CommandRun, CommandRunner } from './command-runner.ts';
import type { SuiteResults } from './suite-results.ts';
import { without, type TestResults } from './test-report.ts';

// A run with a known failure exits with an error whatever else is wrong, and may skip what was to follow. So the known
// failures are left out, and the tests are run again: then nothing excuses an error.

const mostRounds = 3;
const mostLeftOut = 500;

/** A copy of `tree` in which the named tests do not run, as far as they can be found in it. */
export async function withoutTests(git: WorkspaceGit, tree: string, names: readonly string[]): Promise<string> {
  if (names.length === 0 || names.length > mostLeftOut) return tree;
  const edits: TreeEdit[] = [];
  const texts = [...new Set(names.map(leafOf))].filter(Boolean);
  for (const path of texts.length > 0 ? await git.search(tree, texts) : []) {
    const text = await git.read(`${tree}:${path}`);
    const rest = await leaveOutTests(path, text, names);
    if (rest !== text) edits.push({ mode: '100644', hash: await git.write(rest), rawPath: encodePath(path) });
  }
  // A file that does not load is reported under its own name, or as a Python module.
  const leaves = new Set(names.map((name) => name.split(' > ').at(-1)));
  const files = filesIn(await git.files(tree), git.folder);
  for (const ecosystem of ecosystems)
    for (const [path, text] of Object.entries((await ecosystem.leaveOut?.(files, names)) ?? {}))
      edits.push({ mode: '100644', hash: await git.write(text), rawPath: encodePath(fromTop(git.folder, path)) });
  for (const path of files.paths)
    if (leaves.has(path) || leaves.has(path.replace(/\.py$/, '').replaceAll('/', '.')))
      edits.push({ mode: '000000', hash: '0'.repeat(tree.length), rawPath: encodePath(fromTop(git.folder, path)) });
  return git.editTree(tree, edits);
}

export interface Accounting {
  tree: string;
  /** What the run with the known failures reported. */
  results: TestResults;
  /** At the baseline, every failure that comes to light is a known one. */
  reference: SuiteResults | null | 'baseline';
  runTests: () => Promise<CommandRun>;
}

/** `failure` is a run that went wrong with every known failure left out, where the reference's did not. */
export async function accountForExitCode(
  runner: CommandRunner,
  { tree, results: first, reference, runTests }: Accounting,
): Promise<{ results: SuiteResults; failure?: CommandRun }> {
  let results = first;
  for (let round = 0; round < mostRounds; round++) {
    const rest = await withoutTests(runner.git, tree, results.failed);
    if (rest === tree) break;
    runner.note('Running the tests again without the known failures, which could be hiding another.');
    const { result: run } = await runner.onTree(rest, runTests);
    const { passed = [], failed = [] } = run.results ?? {};
    const unseen = without(failed, results.failed);
    if (reference !== 'baseline' && without(unseen, reference?.failed ?? []).length > 0)
      return { results, failure: run };
    results = {
      ...results,
      passed: [...results.passed, ...without(passed, results.passed)],
      failed: [...results.failed, ...unseen],
    };
    if (run.exitCode === 0) return { results: { ...results, accounted: true } };
    if (failed.length === 0 && reference !== 'baseline' && reference?.accounted) return { results, failure: run };
    if (unseen.length === 0) break;
  }
  return { results };
}
