import type { CampaignState } from '#shared/ledger/state.ts';
import type { Commands } from '#shared/settings.ts';
import { detectCommands } from '../settings/detect.ts';
import type { Bench } from './bench.ts';
import { isManifest } from './manifests.ts';
import type { SuiteRequest } from './suite.ts';
import { commandLimitMs } from './verdict.ts';
import { testFileMatcher } from './test-files.ts';

/** Once a test command exists it stays as it is. Setup follows the manifests, since a task may add the first dependency. */
export async function commandsFor(state: CampaignState, bench: Bench, tree: string): Promise<Commands> {
  const known = state.reference?.commands;
  if (known?.test && !(await bench.diff(state.head.tree, tree)).some(({ path }) => isManifest(path))) return known;
  const detected = await detectCommands(state.settings.commands, await bench.files(tree));
  return { ...detected, test: known?.test ?? detected.test };
}

/** The project's whole suite on `tree`, with the failures that the last commit had excused. */
export async function suiteFor(state: CampaignState, bench: Bench, tree: string): Promise<SuiteRequest> {
  const reference = bench.loadResults(state.reference?.results);
  return {
    tree,
    commands: await commandsFor(state, bench, tree),
    timeoutMs: commandLimitMs(state),
    reference,
    mayBeEmpty: async () => !reference?.passed.length && holdsNoTests(state, bench, tree),
  };
}

export async function holdsNoTests(
  project: Pick<CampaignState, 'settings'>,
  bench: Bench,
  tree: string,
): Promise<boolean> {
  const isTest = testFileMatcher(project);
  return !(await bench.files(tree)).paths.some(
    (path) => isTest(path) && !/(^|\/)(\.[^/]*|__init__\.py|conftest\.py)$/.test(path),
  );
}
