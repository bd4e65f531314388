import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { runSuite, type SuiteRequest } from '#main/runtime/gates/suite.ts';
import { testFileMatcher } from '#main/runtime/gates/test-files.ts';
import { encodePath } from '#main/system/git/objects.ts';
import { isInFolder } from '#main/system/git/project-folder.ts';
import type { Settings } from '#shared/schemas/settings.ts';
import { lastLines, plural } from '#shared/text.ts';

export interface Finding {
  passed: boolean;
  text: string;
}

/** Runs commands that an agent gave on a clean checkout. Exiting with 0 is not enough, since `true` does that too. */
export async function checkCommands(
  runner: CommandRunner,
  settings: Settings,
  suite: Pick<SuiteRequest, 'tree' | 'commands' | 'timeoutMs'>,
): Promise<Finding> {
  const request = { ...suite, mayBeEmpty: () => Promise.resolve(false) };
  await runner.cleanCheckout(suite.tree);
  const { verdict, reason, run, results } = await runSuite(runner, { ...request, reference: 'baseline' });
  if (verdict !== 'pass') return { passed: false, text: `${reason}\n${lastLines(run?.tail ?? '', 30)}`.trim() };
  if (results && results.failed.length > results.passed.length)
    return { passed: false, text: `Most of the tests fail.\n${lastLines(run?.tail ?? '', 30)}`.trim() };
  const counted = results ? reason : `${reason} There is no report, so only the exit code will judge a task.`;

  const { git, workspace } = runner;
  const files = (await git.files(suite.tree)).paths
    .filter((path) => isInFolder(settings.folder, path))
    .filter(testFileMatcher({ settings }));
  if (files.length === 0)
    return {
      passed: true,
      text: `${counted} No file matches \`test_files\`, so Belay could not see the command fail.`,
    };
  const hash = await git.write(')( Belay broke this file on purpose.\n');
  const tree = await git.editTree(
    suite.tree,
    files.map((path) => ({ mode: '100755', hash, rawPath: encodePath(path) })),
  );
  const commands = { setup: null, test: suite.commands.test, checks: [] };
  const broken = await runSuite(runner, { ...request, tree, commands, reference: results ?? null });
  await workspace.workTree.checkout(suite.tree);
  const all = `${plural(files.length, 'test file')} broken`;
  return broken.verdict === 'pass'
    ? { passed: false, text: `The test command still passes with ${all}, so it does not run the project’s tests.` }
    : { passed: true, text: `${counted} With ${all} on purpose, the test command failed, as it should.` };
}
