import type { Advice } from './advice.ts';

export const exitCodes = { done: 0, bug: 1, badInput: 2, gaveUp: 3, refused: 4, waiting: 5 } as const;

const exitCodeOf = {
  usage: exitCodes.badInput,
  not_a_repository: exitCodes.badInput,
  no_commits: exitCodes.badInput,
  unknown_base: exitCodes.badInput,
  unknown_track: exitCodes.badInput,
  bad_track: exitCodes.badInput,
  bad_settings: exitCodes.badInput,
  bad_pack: exitCodes.badInput,
  bad_seed: exitCodes.badInput,
  bad_card: exitCodes.badInput,
  bad_ledger: exitCodes.badInput,
  unknown_campaign: exitCodes.badInput,
  missing_agent: exitCodes.badInput,
  missing_model: exitCodes.badInput,
  missing_wall: exitCodes.refused,
  red_baseline: exitCodes.refused,
  no_test_command: exitCodes.refused,
  unfinished_campaign: exitCodes.refused,
  wrong_state: exitCodes.refused,
  conflict: exitCodes.refused,
  not_green: exitCodes.refused,
  would_overwrite: exitCodes.refused,
  checkout_busy: exitCodes.refused,
  signing_failed: exitCodes.refused,
  forge: exitCodes.refused,
  unsafe_to_push: exitCodes.refused,
  unpushed_base: exitCodes.refused,
  pull_request_closed: exitCodes.refused,
  environment: exitCodes.refused,
  bug: exitCodes.bug,
} as const;

export type ErrorCode = keyof typeof exitCodeOf;

/** An error as it crosses a process boundary. */
export interface Problem extends Advice {
  code: ErrorCode;
}

/** Something the user can put right. The message names the cause and the remedy. */
export class BelayError extends Error implements Problem {
  readonly code: ErrorCode;
  readonly panel: Advice['panel'];
  readonly button: Advice['button'];

  constructor(code: ErrorCode, words: string | Advice) {
    const { message, panel, button }: Advice = typeof words === 'string' ? { message: words } : words;
    super(message);
    this.code = code;
    this.panel = panel;
    this.button = button;
  }
}

export const errorCodes = Object.keys(exitCodeOf) as ErrorCode[];

export function exitCodeFor(problem: Problem): number {
  return exitCodeOf[problem.code];
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const machineFaults = /\b(ENOSPC|EDQUOT|EROFS|EACCES|EMFILE)\b|No space left on device/;

export function toProblem(error: unknown): Problem {
  if (error instanceof BelayError) {
    const { code, message, panel, button } = error;
    return { code, message, ...(panel !== undefined && { panel }), ...(button && { button }) };
  }
  const message = messageOf(error);
  return machineFaults.test(message)
    ? { code: 'environment', message: `${message}. Check free disk space and permissions, then try again.` }
    : { code: 'bug', message };
}
