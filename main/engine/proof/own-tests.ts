import { withoutTests } from '#main/runtime/gates/known-failures.ts';
import { narrowTo } from '#main/runtime/toolchains/narrow.ts';
import { quickScript, quickTestFor } from '#main/runtime/gates/quick.ts';
import { without } from '#main/runtime/gates/test-report.ts';
import type { WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Change } from '#main/system/git/objects.ts';
import { fromFolder, fromTop } from '#main/system/git/project-folder.ts';
import { isCode } from './sides.ts';
import type { PassingRun, Submission } from './submission.ts';

/** A way to run a change's own tests. */
export interface TestCommand {
  script: string;
  /** It has passed on the new tree, so its exit code alone means something. */
  hasPassed: boolean;
}

/** The narrowest first. The last is the command that judged the change. */
export async function commandsForTests(
  git: WorkspaceGit,
  { after, commands, settings }: Submission,
  changes: readonly Change[],
  quick: boolean,
  names: readonly string[] = [],
): Promise<TestCommand[]> {
  const quickTest = quick && quickTestFor(settings, changes);
  if (quickTest) return [{ script: quickScript(quickTest), hasPassed: true }];
  const test = commands.test ?? '';
  const files = changes
    .filter(({ path, status }) => status !== 'D' && isCode(path))
    .map(({ path }) => fromFolder(settings.folder, path));
  const narrowed =
    files.length > 0 &&
    (await narrowTo(test, files, (path) => git.read(`${after}:${fromTop(settings.folder, path)}`), names));
  return [...(narrowed ? [{ script: narrowed, hasPassed: false }] : []), { script: test, hasPassed: true }];
}

/** The tests that pass now and did not before: the new ones, and the known failures that the change has fixed. */
export function newlyPassing({ reference }: Submission, { results }: PassingRun): string[] {
  return without(results?.passed ?? [], reference?.passed ?? []);
}

/** A copy of `tree` for an experiment. Known failures would hide its result, so they are left out. */
export function withoutKnownFailures(git: WorkspaceGit, tree: string, { results }: PassingRun): Promise<string> {
  return withoutTests(git, tree, results?.failed ?? []);
}
