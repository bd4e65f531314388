import type { ProjectFiles } from '#main/system/files/project-files.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import type { Commands } from '#shared/schemas/settings.ts';
import { listSome, plural } from '#shared/text.ts';
import { placeOfCommands } from '#shared/wording/settings.ts';
import { coveredByDetection } from '../toolchains/detect.ts';
import { lackIn } from '../toolchains/reports/crashes.ts';
import type { CommandRun } from './command-runner.ts';
import { foundNoTests } from './suite.ts';
import { testFileMatcher } from './test-files.ts';
import type { Verdict } from './verdict.ts';

export interface WrongTests {
  reason: string;
  /** Another command would mend it, as against a program or a server. */
  needsCommand: boolean;
}

const code =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|c|cc|cpp|cxx|cs|fs|rb|php|swift|exs|erl|hs|ml|clj|dart|lua|jl|zig|R|t|bats|sh)$/;
const notOwn =
  /(^|\/)(\.[^/]*|fixtures?|__\w+__(?<!__tests__)|testdata|vendor|node_modules|third[-_]?party|examples?|templates?)\/|(^|\/)(conftest|__init__)\.py$/;
const readsLikeTest =
  /assert|\b(expect|describe|it|test|TEST\w*)\s*[('"]|\b(def|func|fn|void) [Tt]est|@[Tt]est|\[(Fact|[Tt]est)|\bshould\b|ASSERT/;
const saysNoneRan = /\[no test files\]|^(\[INFO\] )?No tests to run|^Ran 0 tests|^\s*0 passing|:test NO-SOURCE/m;
const mostRead = 20;

/** Why the baseline's result says nothing about the project, if that is so. */
export async function findWrongTests(
  project: Pick<LaneState, 'settings'>,
  commands: Commands,
  files: ProjectFiles,
  { verdict, run, results }: Verdict,
): Promise<WrongTests | null> {
  const configured = project.settings.commands;
  const nameIt = `Set \`test\` in ${placeOfCommands(project.settings)} to the command that runs them, with \`setup\` if they need anything installed.`;
  const isDetected = configured.test === null;
  const isTest = testFileMatcher(project);
  const candidates = files.paths.filter((path) => isTest(path) && code.test(path) && !notOwn.test(path));
  const needing = (reason: string): WrongTests => ({ reason, needsCommand: true });

  if (!commands.test) {
    const tests = isDetected && configured.checks.length === 0 ? await realTests(candidates, files) : [];
    return tests.length === 0
      ? null
      : needing(
          `The project has tests, such as ${listSome(tests, 3)}, and Belay found no command for them. ${nameIt} To work without them, set \`test = ""\`.`,
        );
  }
  if (run?.command !== commands.test) return null;

  const tests = ranNone(run) ? await realTests(candidates, files) : [];
  if (tests.length > 0)
    return needing(`\`${commands.test}\` ran none of the project’s tests, such as ${listSome(tests, 3)}. ${nameIt}`);

  const [passed, failed] = [results?.passed.length ?? 0, results?.failed.length ?? 0];
  const mostFail = failed > passed;
  const lack =
    (isDetected || mostFail ? results?.lacking : undefined) ??
    (mostFail || (!results && verdict === 'fail') ? lackIn(run.tail.slice(-8000)) : undefined);
  const accept = `If they are meant to fail for now, set \`test\` to this command yourself: ${commands.test}`;
  if (lack) {
    const remedy =
      'Install the program and put it on your PATH, or start the server under `[services]` in belay.toml, or set `test` to a command that does without it.';
    const reason = `The project is red before any work, for want of a program or a server: “${lack}”. ${remedy}`;
    return { reason: mostFail || verdict !== 'pass' ? reason : `${reason} ${accept}`, needsCommand: false };
  }
  if (!isDetected || verdict !== 'pass') return null;
  if (mostFail)
    return needing(
      `${failed} of ${plural(passed + failed, 'test')} fail under the detected command, so it is probably not how they are run. ${nameIt} ${accept}`,
    );

  const isCovered = await coveredByDetection(files);
  // A shell script among the tests is as often a helper, and a command with no report may run anything.
  const others = results
    ? candidates.filter((path) => !isCovered(path) && /(test|spec)s?[^/]*$/i.test(path) && !path.endsWith('.sh'))
    : [];
  const missed = others.length > candidates.length / 2 ? await realTests(others, files) : [];
  return missed.length === 0
    ? null
    : needing(`\`${commands.test}\` cannot run most of the project’s tests, such as ${listSome(missed, 3)}. ${nameIt}`);
}

function ranNone(run: CommandRun): boolean {
  const { results, exitCode, tail } = run;
  if (foundNoTests(run)) return true;
  if (exitCode !== 0) return false;
  return results
    ? results.passed.length + results.failed.length === 0
    : run.command.includes('BELAY_REPORT') && saysNoneRan.test(tail);
}

/** A name alone proves little: `test.py` often evaluates a model. */
async function realTests(candidates: readonly string[], { read }: ProjectFiles): Promise<string[]> {
  const tests: string[] = [];
  for (const path of candidates.slice(0, mostRead)) if (readsLikeTest.test(await read(path))) tests.push(path);
  return tests;
}
