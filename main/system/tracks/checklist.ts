import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '#shared/text.ts';
import type { Task } from '#shared/schemas/track.ts';
import { linkTasks } from './dependencies.ts';
import { hiddenLines } from './hidden-lines.ts';

// Plans are read line by line, because people write boxes that Markdown does not know: `[>]`, `[]`, `-[ ]`, `• [ ]`.
// A line that was pasted from a chat or a terminal may start with a zero-width character.
// `[P]` is no box: it is Spec Kit's label for parallel tasks, and begins a line of the legend in each of its plans.
const checkbox =
  /^((?:[\s\p{Cf}]|\p{Cc}\[[\d;]*m)*)(?:[-*+•–—·◦▪]|\d+[.)])\s*\[(?!P\])(\s{0,3}(?:[^\s[\]]\p{M}{0,2})?\s{0,3})\](?!\()(?:\\?\*(?=\s))?(.*)$/dsu;
const heading = /^\s{0,3}#{1,6}\s+(.*)$/s;
const leadingId =
  /^(?:task\s+)?(T\d+[a-z]?(?=[\s:.])|US-\d+|[A-Z]+-\d+(?=:)|\d+(?:\.\d+)+|\d+(?=[.):]\s))[.):]?\s+(?:[-–—]\s+)?/i;
const forAPerson = /user manual verification|\[manual\]/i;

interface Draft {
  task: Task;
  indent: number;
  lines: string[];
}

export function readChecklist(plan: string, path = 'The plan'): Task[] {
  const isHidden = hiddenLines();
  const drafts: Draft[] = [];
  let section: string | null = null;
  // The task that further lines belong to.
  let current: Draft | undefined;
  for (const { 0: line, index } of plan.matchAll(plan.includes('\n') ? /[^\n]+/g : /[^\r]+/g)) {
    const hidden = isHidden(line);
    const box = hidden ? null : checkbox.exec(line);
    const title = hidden ? undefined : heading.exec(line)?.[1];
    if (title !== undefined) {
      section = oneLine(title);
      current = undefined;
    } else if (box) {
      const draft = draftFrom(box, index, section);
      const last = drafts.at(-1);
      if (last && extendsNumber(draft.task.id, last.task.id)) current = last;
      else if (!current || draft.indent < current.indent + 2) drafts.push((current = draft));
    } else if (current && line.trim() !== '' && indentOf(line) <= current.indent && startsBlock(plan, index, line)) {
      current = undefined;
    }
    current?.lines.push(line.trimEnd());
  }
  const tasks = drafts.map(({ task, lines }) => ({ ...task, text: lines.filter(Boolean).join('\n').trim() }));
  return linkTasks(tasks, path);
}

function draftFrom(box: RegExpExecArray, lineStart: number, section: string | null): Draft {
  const [line, , mark = '', rest = ''] = box;
  const [start, end] = box.indices?.[2] ?? [0, 0];
  const words = oneLine(stripVTControlCharacters(rest).replaceAll('**', '')).replace(/^task\s*:\s*/i, '');
  const id = leadingId.exec(words);
  const task: Task = {
    id: id?.[1] ?? '',
    title: words.slice(id?.[0].length ?? 0),
    done: mark.trim().toLowerCase() === 'x',
    manual: forAPerson.test(words),
    text: '',
    section,
    tick: { start: lineStart + start, end: lineStart + end, text: 'x' },
  };
  return { task, indent: indentOf(line), lines: [] };
}

/** Unindented text ends a task when it is another list item or follows an empty line. Otherwise it is a wrapped title. */
function startsBlock(plan: string, index: number, line: string): boolean {
  return /^\s*(?:[-*+]|\d+[.)])\s/.test(line) || /\n[ \t\r]*\n$/.test(plan.slice(Math.max(0, index - 20), index));
}

function extendsNumber(id: string, parent: string): boolean {
  return parent !== '' && id.startsWith(`${parent}.`);
}

function indentOf(line: string): number {
  return line.slice(0, line.search(/\S|$/)).replace('\uFEFF', '').replaceAll('\t', '    ').length;
}
