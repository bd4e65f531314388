import { posix } from 'node:path';
import { isManifest } from '#main/runtime/toolchains/index.ts';
import { pathMatcher } from '#main/runtime/gates/path-matcher.ts';
import { calledScripts } from '#main/runtime/syntax/called-scripts.ts';
import { mayBeMixed, testSideOf, withTestsOf } from '#main/runtime/syntax/mixed-files.ts';
import type { WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Change, TreeEdit, TreeEntry } from '#main/system/git/objects.ts';
import { fromFolder, fromTop } from '#main/system/git/project-folder.ts';
import type { Submission } from './submission.ts';

/** A change, split into its test side and its source. A file that is both is in both lists. */
export interface Sides {
  tests: Change[];
  source: Change[];
  /** The part of `tests` that configures or starts the runners, linters and type checkers. */
  setup: Change[];
  /** The edits that turn the old tree into the new test side on the old source. */
  newTestsOnOldSource: TreeEdit[];
  /** The edits that turn the new tree into the old test side on the new source. */
  oldTestsOnNewSource: TreeEdit[];
}

const filesReadAtOnce = 100;

const toolSettings = new RegExp(
  `^(${[
    String.raw`(vitest|jest|ava|playwright|karma|cypress|eslint|prettier|xo|stylelint)\.(config|conf|workspace|setup)\..+`,
    String.raw`\.(mocharc|taprc|eslintrc|eslintignore|prettierrc|prettierignore|oxlintrc|stylelintrc|c8rc|nycrc|golangci|rubocop)(\..+)?`,
    String.raw`[jt]sconfig(\..+)?\.json|biome\.jsonc?|\.?pytest\.(ini|toml)|tox\.ini|\.?(ruff|clippy|rustfmt|nextest)\.toml`,
    String.raw`\.?mypy\.ini|pyrightconfig\.json|\.flake8|\.?pylintrc|\.coveragerc|phpunit\.xml|\.rspec|belay\.toml|(conftest|sitecustomize)\.py`,
  ].join('|')})$`,
);

/** Whether a test-side file holds tests by its name, as against a helper or a fixture. */
export function isNamedAsTest(path: string): boolean {
  return /(\.(test|spec)\.[cm]?[jt]sx?|_test\.(go|py)|(^|\/)test_[^/]*\.py|(^|\/)tests\/[^/]+\.rs)$/.test(path);
}

const sideOf = ({ rawPath }: Change, entry: TreeEntry): TreeEdit => ({ ...entry, rawPath });

export async function splitChange(git: WorkspaceGit, submission: Submission): Promise<Sides> {
  const { before, after, settings } = submission;
  const { test, checks } = submission.commands;
  const commands = [test ?? '', ...checks, ...submission.gateCommands].join('\n');
  const changes = await git.diff(before, after);
  const isTest = pathMatcher(settings.test_files);
  const scripts = await scriptsOf(git, before, commands);
  const sides: Sides = { tests: [], source: [], setup: [], newTestsOnOldSource: [], oldTestsOnNewSource: [] };
  for await (const [change, old, now] of withTexts(git, changes)) {
    const { path, status } = change;
    const isSetup = toolSettings.test(posix.basename(path)) || (scripts.includes(path) && !isTest(path));
    if (isSetup || isTest(path)) {
      sides.tests.push(change);
      if (isSetup) sides.setup.push(change);
      sides.newTestsOnOldSource.push(sideOf(change, change.after));
      sides.oldTestsOnNewSource.push(sideOf(change, change.before));
    } else if (
      posix.basename(path) === '.gitignore' ||
      (status === 'A' && isProjectFile(fromFolder(git.folder, path)))
    ) {
      // Neither side, but the tests of a new project cannot run without it.
      sides.newTestsOnOldSource.push(sideOf(change, change.after));
    } else if (maySplit(change)) {
      await splitFile(git, change, [old, now], commands, sides);
    } else {
      sides.source.push(change);
    }
  }
  return sides;
}

const maySplit = ({ path, before, after }: Change): boolean =>
  mayBeMixed(path) && [before, after].every(({ mode }) => /^(100|000)/.test(mode));

/** Each change, with both texts of a file that may be split. A git process for each would take minutes on a wide change. */
async function* withTexts(git: WorkspaceGit, changes: Change[]): AsyncGenerator<[Change, string, string]> {
  for (let at = 0; at < changes.length; at += filesReadAtOnce) {
    const batch = changes.slice(at, at + filesReadAtOnce);
    const hashes = batch.filter(maySplit).flatMap(({ before, after }) => [before.hash, after.hash]);
    const texts = await git.readAll(hashes);
    for (const change of batch) {
      const [old = '', now = ''] = maySplit(change) ? texts.splice(0, 2) : [];
      yield [change, old, now];
    }
  }
}

const isProjectFile = (path: string): boolean =>
  !path.includes('/') && (isManifest(path) || /^[Mm]akefile$/.test(path));

async function scriptsOf(git: WorkspaceGit, tree: string, commands: string): Promise<string[]> {
  const usesManifest = /\b(npm|pnpm|yarn|bun|node_modules)\b/.test(commands);
  const manifest = usesManifest ? await git.read(`${tree}:${fromTop(git.folder, 'package.json')}`) : '';
  return calledScripts(commands, manifest).map((path) => fromTop(git.folder, path));
}

async function splitFile(
  git: WorkspaceGit,
  change: Change,
  [old, now]: [string, string],
  commands: string,
  sides: Sides,
): Promise<void> {
  const { path, status, before, after } = change;
  const newTests = await withTestsOf(path, old, now, commands);
  if (newTests !== now || newTests === old) sides.source.push(change);
  // The example in a new function's documentation is a test too, though it has no place in the old source.
  if (newTests === old && (await testSideOf(path, now, commands)) === (await testSideOf(path, old, commands))) return;
  if (newTests === old && status === 'D') return;
  const edit = async (text: string): Promise<TreeEdit> =>
    sideOf(change, { mode: (status === 'D' ? before : after).mode, hash: await git.write(text) });
  sides.tests.push(change);
  if (!isCode(path) || path.includes('.config.')) sides.setup.push(change);
  sides.newTestsOnOldSource.push(await edit(newTests));
  if (status === 'M') sides.oldTestsOnNewSource.push(await edit(await withTestsOf(path, now, old, commands)));
}

/** Such tests can belong to a function or a module that the old source lacks, and then do not exist there at all. */
export function hasTestsInSource({ tests, source, setup }: Sides): boolean {
  return tests.some((change) => source.includes(change) && !setup.includes(change));
}

export function isCode(path: string): boolean {
  return /\.([cm]?[jt]sx?|py|go|rs|java|kt|c|cc|cpp|h|hpp|cs|rb|php|vue|svelte)$/.test(path);
}
