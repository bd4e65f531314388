import { pathMatcher } from '#main/runtime/gates/path-matcher.ts';
import { without } from '#main/runtime/gates/test-report.ts';
import { testSideOf } from '#main/runtime/syntax/mixed-files.ts';
import { numbered, type Line, type WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Change, TreeEntry } from '#main/system/git/objects.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import { keepStart, plural } from '#shared/text.ts';
import { isCode, type Sides } from './sides.ts';
import type { Submission } from './submission.ts';

// The doubts that can be read off the diff. None of them changes a verdict.

const suppression =
  /@ts-(nocheck|ignore|expect-error)|(es|ox|ts|py|style)lint[-:] ?disable|biome-ignore|prettier-ignore|#\s*(noqa|type:\s*ignore|pyright:|mypy:|ruff:|pragma: no cover)|\/\/\s*nolint|#!?\[allow\(|@SuppressWarnings|(istanbul|c8|v8) ignore/;
const looksForRunner =
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|\bVITEST\b|PYTEST_(CURRENT_TEST|VERSION)|["'](pytest|unittest)["'] in sys\.modules|NODE_ENV\W+[=!]=+\W+test\b|\btesting\.Testing\(|["']test\.v["']|cfg!\(test\)|#\[cfg\(not\(test\)\)\]|BELAY_(REPORT|CHANGED)|\b(assert|expect)(\.\w+)+\s*=[^=]/;
const isImport = /^\s*(import|from|use)\b|\brequire\(|^\s*\}? ?from ['"]/;
const mostFilesRead = 300;

export async function doubtsInDiff(git: WorkspaceGit, submission: Submission, sides: Sides): Promise<Doubt[]> {
  const doubts: Doubt[] = [];
  const isTest = pathMatcher(submission.settings.test_files);
  for (const { path, status } of sides.setup)
    doubts.push({
      kind: 'test_setup',
      path,
      text: `${path} ${status === 'A' ? 'is new, and bears on' : 'changes'} how the tests or checks run.`,
    });
  for (const change of [...new Set([...sides.tests, ...sides.source])].slice(0, mostFilesRead)) {
    const { path, status } = change;
    const isTestSide = sides.tests.includes(change) && !sides.setup.includes(change);
    if (isTestSide && status === 'D') doubts.push({ kind: 'test_removed', path, text: `${path} was deleted.` });
    if (status === 'D' || !(isCode(path) || (isTestSide && status !== 'A'))) continue;
    const { added, removed } = await git.lines(change);
    if (isTestSide && status !== 'A') {
      const gone = isTest(path) ? rewritten(removed, added) : await rewrittenInline(git, change);
      const line = added.find(({ number }) => number >= (gone[0]?.number ?? 0))?.number;
      if (gone.length > 0)
        doubts.push({
          kind: 'test_edited',
          path,
          line: isTest(path) ? line : undefined,
          text: `${path} had ${plural(gone.length, 'line')} of its tests or their data changed or removed.`,
        });
    }
    if (!isCode(path)) continue;
    const flag = (kind: Doubt['kind'], pattern: RegExp, what: string): void => {
      const line = added.find(
        ({ text }) => pattern.test(text) && !removed.some((old) => old.text.trim() === text.trim()),
      );
      if (line) doubts.push({ kind, path, line: line.number, text: `${what}: ${keepStart(line.text.trim(), 200)}` });
    };
    flag('suppression', suppression, 'A check is turned off');
    if (sides.source.includes(change))
      flag('runner_detection', looksForRunner, 'The source looks for the test runner, or changes it');
  }
  return doubts;
}

/** The removed lines that did not merely move, gain a comma, or import something. */
function rewritten(removed: Line[], added: Line[]): Line[] {
  const gist = ({ text }: Line): string => text.trim().replace(/,$/, '');
  const gone = new Set(without(removed.map(gist), added.map(gist)));
  return removed.filter((line) => gist(line) !== '' && gone.has(gist(line)) && !isImport.test(line.text));
}

async function rewrittenInline(git: WorkspaceGit, { path, before, after }: Change): Promise<Line[]> {
  const linesOf = async ({ hash }: TreeEntry): Promise<Line[]> =>
    numbered(await testSideOf(path, await git.read(hash), ''));
  return rewritten(await linesOf(before), await linesOf(after));
}
