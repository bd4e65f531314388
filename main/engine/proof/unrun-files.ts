import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { leafOf } from '#main/runtime/syntax/leave-out.ts';
import { fromFolder } from '#main/system/git/project-folder.ts';
import { commandsForTests, withoutKnownFailures } from './own-tests.ts';
import { isNamedAsTest, type Sides } from './sides.ts';
import type { PassingRun, Submission } from './submission.ts';

export interface UnrunFile {
  path: string;
  /** The runner counted it as passing, so it began and something ended it early. Otherwise it was never started. */
  began: boolean;
}

const mostTried = 3;

/**
 * The first of the change's test files that does not run to its end. One that no reported test seems to come from is
 * given a last line that cannot pass. If the tests still pass, that line is never reached.
 */
export async function findUnrunFile(
  runner: CommandRunner,
  submission: Submission,
  sides: Sides,
  passing: PassingRun,
): Promise<UnrunFile | null> {
  const { git } = runner;
  const { passed = [], failed = [], skipped = [] } = passing.results ?? {};
  const names = [...passed, ...failed, ...skipped];
  const leaves = [...new Set(names.map(leafOf))].filter(Boolean);
  const [judge] = (await commandsForTests(git, submission, sides.tests, passing.quick)).slice(-1);
  let tried = 0;
  for (const { path, status, after, rawPath } of passing.results ? sides.tests : []) {
    const began = passed.includes(fromFolder(git.folder, path));
    if (status === 'D' || !(began || (status === 'A' && isNamedAsTest(path)))) continue;
    const text = await git.read(after.hash);
    if (!began && leaves.some((leaf) => text.includes(leaf))) continue;
    if (!judge || ++tried > mostTried) break;
    // A script that ends itself can only be made to fail as it is parsed.
    const lastLine =
      /\.[cm]?[jt]sx?$/.test(path) && !text.includes('process.exit')
        ? ';throw new Error("The end was reached.");'
        : ')(';
    const edit = { mode: after.mode, hash: await git.write(`${text}\n${lastLine}\n`), rawPath };
    const tree = await withoutKnownFailures(git, await git.editTree(submission.after, [edit]), passing);
    runner.note(`Running the tests with a fault at the end of ${path}, to see whether it is reached.`);
    const { result: run } = await runner.onTree(tree, () => runner.run(judge.script, submission.timeoutMs));
    if (run.exitCode === 0 && !run.results?.failed.length) return { path, began };
  }
  return null;
}
