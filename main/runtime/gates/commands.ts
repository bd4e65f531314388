import type { ProjectFiles } from '#main/system/files/project-files.ts';
import { filesIn } from '#main/system/git/project-folder.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import type { Commands } from '#shared/schemas/settings.ts';
import { detectCommands, runsAllOf } from '../toolchains/detect.ts';
import { isManifest } from '../toolchains/index.ts';
import type { CommandRunner } from './command-runner.ts';
import type { SuiteRequest } from './suite.ts';
import { testFileMatcher } from './test-files.ts';
import { commandLimitMs } from './verdict.ts';

/**
 * Once a test command exists, it changes only to take in a project that a task adds, or to drop one that is gone. Setup
 * follows the manifests, since a task may add the first dependency.
 */
export async function commandsFor(state: LaneState, runner: CommandRunner, tree: string): Promise<Commands> {
  const known = state.reference?.commands;
  if (known?.test && !(await runner.git.diff(state.head.tree, tree)).some(({ path }) => isManifest(path))) return known;
  const filesOf = async (it: string): Promise<ProjectFiles> =>
    filesIn(await runner.git.files(it), state.settings.folder);
  const files = await filesOf(tree);
  const detected = await detectCommands(state.settings.commands, files);
  const checks = known?.checks ?? detected.checks;
  if (!known?.test || known.test === detected.test) return { ...detected, checks };
  const before = await detectCommands(state.settings.commands, await filesOf(state.head.tree));
  const grows = before.test === known.test && detected.test && runsAllOf(detected.test, known.test, files.paths);
  return { ...detected, checks, test: grows ? detected.test : known.test };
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
