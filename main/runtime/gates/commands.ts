import { filesIn } from '#main/system/git/project-folder.ts';
import { detectCommands } from '#main/system/settings/detect.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import type { Commands } from '#shared/schemas/settings.ts';
import type { CommandRunner } from './command-runner.ts';
import { isManifest } from './manifests.ts';
import type { SuiteRequest } from './suite.ts';
import { testFileMatcher } from './test-files.ts';
import { commandLimitMs } from './verdict.ts';

/** Once a test command exists it stays as it is. Setup follows the manifests, since a task may add the first dependency. */
export async function commandsFor(state: LaneState, runner: CommandRunner, tree: string): Promise<Commands> {
  const known = state.reference?.commands;
  if (known?.test && !(await runner.git.diff(state.head.tree, tree)).some(({ path }) => isManifest(path))) return known;
  const detected = await detectCommands(
    state.settings.commands,
    filesIn(await runner.git.files(tree), state.settings.folder),
  );
  return { ...detected, test: known?.test ?? detected.test };
}

/** The project's whole suite on `tree`, with the failures that the last commit had excused. */
export async function suiteFor(state: LaneState, runner: CommandRunner, tree: string): Promise<SuiteRequest> {
  const reference = runner.loadResults(state.reference?.results);
  return {
    tree,
    commands: await commandsFor(state, runner, tree),
    timeoutMs: commandLimitMs(state),
    reference,
    mayBeEmpty: async () => !reference?.passed.length && holdsNoTests(state, runner, tree),
  };
}

export async function holdsNoTests(
  project: Pick<LaneState, 'settings'>,
  runner: CommandRunner,
  tree: string,
): Promise<boolean> {
  const isTest = testFileMatcher(project);
  return !(await runner.git.files(tree)).paths.some(
    (path) => isTest(path) && !/(^|\/)(\.[^/]*|__init__\.py|conftest\.py)$/.test(path),
  );
}
