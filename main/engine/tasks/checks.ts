import { baseline } from '#main/runtime/gates/project-checks.ts';
import type { Check } from '#main/runtime/gates/verdict.ts';
import { green } from './green.ts';
import { lastRun } from './last-run.ts';
import { mutants } from './mutants.ts';
import { red } from './red.ts';

/** The checks that any mode needs in order to work on tasks. */
export const taskChecks: Record<string, Check> = { baseline, red, green, mutants, 'clean-checkout': lastRun };
