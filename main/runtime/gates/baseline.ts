import type { LaneState } from '#shared/ledger/state.ts';
import { listSome, plural } from '#shared/text.ts';
import { detectChecks } from '../toolchains/detect.ts';
import type { CommandRunner } from './command-runner.ts';
import { runSuite, type SuiteRequest } from './suite.ts';
import type { Verdict } from './verdict.ts';
import { findWrongTests } from './wrong-tests.ts';

/** `advised` says that the reason already tells the user what to do. */
export type BaselineVerdict = Verdict & { advised?: boolean };

/** The suite before any work. It fails if the work would be judged by the wrong tests, and settles which checks count. */
export async function runBaseline(
  runner: CommandRunner,
  project: Pick<LaneState, 'settings'>,
  request: Omit<SuiteRequest, 'reference'>,
): Promise<BaselineVerdict> {
  const suite = await runSuite(runner, { ...request, reference: 'baseline' });
  const files = await runner.git.files(request.tree);
  const wrong = await findWrongTests(project, request.commands, files, suite);
  if (wrong) {
    const facts = wrong.needsCommand ? { no_test_command: true } : {};
    return { ...suite, verdict: 'fail', reason: wrong.reason, facts, advised: true };
  }
  if (suite.verdict !== 'pass' || !project.settings.detect_checks) return suite;

  const candidates = await detectChecks(files);
  const checks: string[] = [];
  for (const command of candidates) if (await passesCleanly(runner, request, command)) checks.push(command);
  const failing = candidates.filter((command) => !checks.includes(command));
  const named = (commands: string[]): string => listSome(commands.map((command) => `\`${command}\``));
  const reason = [
    suite.reason,
    checks.length > 0 && `${plural(checks.length, 'detected check')} passed: ${named(checks)}.`,
    failing.length > 0 && `Not used, for failing before any work: ${named(failing)}.`,
  ];
  const commands = { ...request.commands, checks };
  return { ...suite, reason: reason.filter(Boolean).join(' '), facts: { ...suite.facts, commands } };
}

/** A linter that rewrites files is no check. */
async function passesCleanly(
  runner: CommandRunner,
  { tree, timeoutMs }: Pick<SuiteRequest, 'tree' | 'timeoutMs'>,
  command: string,
): Promise<boolean> {
  const { result, changed } = await runner.onTree(tree, async () => {
    const run = await runner.run(command, timeoutMs);
    await runner.workspace.workTree.excludeUntracked();
    return run;
  });
  return result.exitCode === 0 && changed.length === 0;
}
