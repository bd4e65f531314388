import type { CommandRun, CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { looksLikeCrash } from '#main/runtime/toolchains/reports/crashes.ts';
import { without } from '#main/runtime/gates/test-report.ts';
import { leaveOutTests } from '#main/runtime/syntax/leave-out.ts';
import type { Mutation, TriedMutant } from '#shared/proof/evidence.ts';
import { keepStart } from '#shared/text.ts';
import { mutantsByLine, takenBack, type Candidate } from './choose-mutants.ts';
import { commandsForTests, newlyPassing, withoutKnownFailures } from './own-tests.ts';
import { splitChange } from './sides.ts';
import type { PassingRun, Submission } from './submission.ts';

// Would the tests notice a mistake? The change's own tests are run with one fault at a time in its changed lines.

// Room to compile a mutant, which the run without one may not have had to do.
const shortestLimitMs = 20_000;

export const mutantsOff: Mutation = { mutants: [], note: 'Mutants are turned off.' };

interface Control {
  script: string;
  /** How long it takes with no mutant. */
  durationMs: number;
}

export async function tryMutants(
  runner: CommandRunner,
  submission: Submission,
  passing: PassingRun,
  failedBefore: readonly string[],
): Promise<Mutation> {
  const { git, clock } = runner;
  const { mutants: most, mutant_minutes } = submission.settings.proof;
  const deadline = clock.monotonic() + mutant_minutes * 60_000;
  const timeLeft = (): number => deadline - clock.monotonic();
  const own = new Set([...newlyPassing(submission, passing), ...failedBefore]);
  const sides = await splitChange(git, submission);
  const tree = await withoutKnownFailures(git, submission.after, passing);
  const runOn = async (judged: string, script: string, limitMs: number): Promise<CommandRun> => {
    const run = (): Promise<CommandRun> => runner.run(script, Math.min(limitMs, timeLeft()), { policy: 'offline' });
    return (await runner.onTree(judged, () => runner.workspace.discardWrites(run))).result;
  };

  let control: Control | undefined;
  for (const { script } of await commandsForTests(git, submission, sides.tests, passing.quick, [...own])) {
    const { exitCode, results, durationMs, timedOut } = await runOn(tree, script, Infinity);
    if (timedOut)
      return { mutants: [], note: 'One run of its tests takes longer than `mutant_minutes`, so no mutant was tried.' };
    if (exitCode !== 0 || (results && own.size > 0 && !results.passed.some((name) => own.has(name)))) continue;
    control = { script, durationMs };
    break;
  }
  if (!control)
    return { mutants: [], note: 'Its tests do not pass as mutants are run, with no network, so none was tried.' };

  const { script, durationMs } = control;
  const tried = new Map<string, TriedMutant>();
  let runs = 0;
  let outOfTime = false;
  const tryAll = async (queue: Candidate[][]): Promise<void> => {
    for (const [candidate, ...others] of queue) {
      if (!candidate || runs >= most) continue;
      if ((outOfTime = timeLeft() < durationMs * 1.5)) return;
      const {
        change: { path, rawPath, after },
        line,
        description,
      } = candidate;
      runner.note(`Mutant ${++runs}, at ${path}:${line}: ${description}.`);
      const text = await leaveOutTests(path, candidate.text(), passing.results?.failed ?? []);
      const mutated = await git.editTree(tree, [{ mode: after.mode, hash: await git.write(text), rawPath }]);
      const fate = fateOf(await runOn(mutated, script, Math.max(shortestLimitMs, 5 * durationMs)), own);
      tried.set(`${line} ${path}`, { path, line, description, ...fate });
      if (fate.fate === 'inconclusive') queue.push(others);
    }
  };
  const byLine = await mutantsByLine(git, sides.source);
  await tryAll([...byLine]);
  // Only as a last resort, since the documentation that comes with a change would always survive.
  if (![...tried.values()].some(({ fate }) => fate === 'caught'))
    await tryAll(await takenBack(git, sides.source, byLine));

  const mutants = [...tried.values()].toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  const note = outOfTime
    ? `The time for mutants ran out after ${runs}.`
    : runs === 0
      ? 'The change offers no mutant.'
      : null;
  return { mutants, note };
}

/** `own` is empty where the report cannot tell the change's tests from the others. */
function fateOf({ exitCode, results, tail }: CommandRun, own: ReadonlySet<string>): Pick<TriedMutant, 'fate' | 'test'> {
  if (exitCode === 0 && !results?.failed.length) return { fate: 'survived' };
  if (exitCode === null) return { fate: 'inconclusive' };
  if (!results) return { fate: own.size > 0 || looksLikeCrash(tail) ? 'inconclusive' : 'caught' };
  const test = without(results.failed, results.crashed ?? []).find((name) => own.size === 0 || own.has(name));
  return test === undefined ? { fate: 'inconclusive' } : { fate: 'caught', test: keepStart(test, 300) };
}
