import { stripVTControlCharacters } from 'node:util';
import { closingOnly } from '#shared/forge/references.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { tickTasks } from '#shared/schemas/track.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { isTicked } from '#shared/tasks/state.ts';
import { proofWords } from '#shared/wording/campaign.ts';
import type { CommitAction } from '../director/mode.ts';
import { judgeTask } from './after-gates.ts';

const subjectChars = 72;

export function commitSlice(state: LaneState, cursor: Cursor): CommitAction {
  const {
    work: { tasks, track },
    start,
  } = state;
  const proof = cursor.proof ?? 'claimed';
  const done = tasks.filter(({ id }) => cursor.slice.includes(id) && !cursor.idle?.includes(id));
  const judged = { proof, evidence: judgeTask(state, cursor)?.evidence ?? null };
  const { no_red, changed_tests } = cursor.declared;
  const paragraphs = [
    ...subjectAndBody(cursor.message ?? (done.at(-1)?.title || `Task ${cursor.task}`)),
    done.length > 1 && done.map(({ id, title }) => `- ${id}: ${title}`).join('\n'),
    no_red && `The agent's reason for having no failing test first: ${no_red}`,
    changed_tests && `The agent's reason for changing the tests: ${changed_tests}`,
    ...(cursor.warnings ?? []).map((warning) => `The agent warns: ${warning}`),
    `Track: ${start.name}\nTask: ${done.map(({ id }) => id).join(', ')}\nProof: ${proof} (${proofWords[proof].toLowerCase()})`,
  ];
  const ticked = new Set([...tasks.filter(isTicked), ...(isTicked(judged) ? done : [])].map(({ id }) => id));
  const ticks = track?.inRepository && isTicked(judged) && done.some(({ tick }) => tick);
  return {
    kind: 'commit',
    tree: cursor.tree,
    files: ticks
      ? {
          [track.path]: tickTasks(
            track.plan,
            track.tasks.filter(({ id }) => ticked.has(id)),
          ),
        }
      : {},
    message: closingOnly(paragraphs.filter(Boolean).join('\n\n'), usersWords(state)),
  };
}

/** A forge closes the issues that a commit says it fixes. Only the user's own plan may ask for that. */
function usersWords({ forge, work: { track } }: LaneState): string {
  return forge.issue || !track ? '' : `${track.plan}\n${track.spec}`;
}

/** A first line that is too long is ended at a word, and stands whole in the body. Only Belay writes the trailers. */
function subjectAndBody(message: string): string[] {
  const lines = stripVTControlCharacters(message).split(/\r?\n/);
  const [first = '', ...rest] = lines.filter((line, index) => index === 0 || !/^\s*(Track|Task|Proof):/i.test(line));
  const body = rest.join('\n').trim();
  if (first.length <= subjectChars) return [first, body];
  const subject = Array.from(first)
    .slice(0, subjectChars + 1)
    .join('')
    .replace(/[\s,;:]+\S*$|.$/u, '');
  return [subject, first, body];
}
