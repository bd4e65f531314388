import type { Entry } from '#shared/ledger/rows.ts';
import { redactData } from './redact.ts';

/** Where rows hold what people, agents and commands have written. Hashes, commands and the like have to stay exact. */
const proseKeys = new Set([
  ...'text reason error message panel note tail output question hypothesis prediction description'.split(' '),
  ...'reply declared closing warnings withheld changed nested host names failing'.split(' '),
  ...'yardstick failedBefore excused obstacle opinion doubts mutation'.split(' '),
]);

/** The user's own plan and settings, which Belay follows, compares with their files and writes back. */
const verbatim = new Set(['resumed', 'track_set', 'research_set', 'research_goal_set']);

/** For `Ledger.redact`. */
export function rowRedactor(spellings: readonly string[]): (entry: Entry) => Entry {
  return (entry) => {
    if (entry.type === 'tasks_added') return { ...entry, tasks: redactData(entry.tasks, spellings) };
    // Unlike a receipt's, this command is only ever shown.
    if (entry.type === 'job_started') return { ...entry, command: redactData(entry.command, spellings) };
    return verbatim.has(entry.type) ? entry : redactData(entry, spellings, proseKeys);
  };
}
