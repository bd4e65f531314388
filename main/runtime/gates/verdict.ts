import type { Entry } from '#shared/ledger/rows.ts';
import type { CampaignState, LaneState } from '#shared/ledger/state.ts';
import type { Receipt } from '#shared/schemas/receipt.ts';
import type { Settings } from '#shared/schemas/settings.ts';
import type { CommandRun, CommandRunner } from './command-runner.ts';
import type { SuiteResults } from './suite-results.ts';

export interface Verdict {
  verdict: Receipt['verdict'];
  reason: string;
  tree: string;
  /** The command that decided it. */
  run?: CommandRun | null;
  results?: SuiteResults | null;
  facts?: Entry<'receipt'>['facts'];
}

/** A built-in check, which decides the pack's gate of the same name. */
export type Check = (state: LaneState, runner: CommandRunner) => Promise<Verdict> | Verdict;

const minute = 60_000;

/** For a command that has not been timed yet. */
export function firstRunLimitMs({ limits }: Settings): number {
  return (limits.command_minutes ?? 60) * minute;
}

/** The user's limit, or else one that follows from how long the command usually takes, which is null until it has run. */
export function commandLimitMs(
  { settings, reference, baselineMs }: CampaignState,
  usualMs = reference && baselineMs,
): number {
  if (settings.limits.command_minutes || usualMs === null) return firstRunLimitMs(settings);
  return Math.max(5 * minute, 5 * usualMs);
}

export function howItFailed({ command, timedOut, overrun, unready, exitCode }: CommandRun): string {
  if (unready) return `\`${command}\` was not run, because ${unready}`;
  if (overrun) return `\`${command}\` was ended because ${overrun.reason}`;
  if (timedOut) return `\`${command}\` ran past its time limit`;
  return `\`${command}\` ${exitCode === null ? 'was killed' : `exited with code ${exitCode}`}`;
}

export function setupFailed(tree: string, run: CommandRun): Verdict {
  return { verdict: 'fail', reason: `Setup failed: ${howItFailed(run)}.`, tree, run };
}
