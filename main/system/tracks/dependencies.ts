import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import type { Task } from '#shared/schemas/track.ts';
import { sortTasks } from '#shared/tasks/graph.ts';
import { listSome } from '#shared/text.ts';
import { statementsIn, type Reference, type Statement } from './statements.ts';

/** A task as it was read. Its `id` is the one that the plan gives it, which may be empty, or another's too. */
export interface WrittenTask extends Task {
  dependsOn?: string[];
}

/** Gives each task an id of its own, and what the plan says it needs. Refuses an unknown id and a cycle. */
export function linkTasks(written: WrittenTask[], path: string): Task[] {
  const tasks = withUniqueIds(written.map(({ dependsOn: _, ...task }) => task));
  // The caller refuses such a plan.
  if (tasks.length > limits.planTasks) return tasks;
  const resolve = resolver(tasks, written, path);
  const placeOf = placesByMarks(tasks);
  const linked = tasks.map((task, index): Task => {
    if (task.done) return task;
    const listed = written[index]?.dependsOn?.map((from) => ({ from, certain: true }));
    const statements: Statement[] = listed ? [{ references: listed, whole: true }] : statementsIn(task.text);
    const said = statements.flatMap(({ references, whole }) => {
      const ids = references.flatMap((reference) => resolve(reference, task));
      return ids.length > 0 || references.length === 0 ? { ids, whole } : [];
    });
    const needs = [...new Set(said.flatMap(({ ids }) => ids))];
    const isWhole = said.some(({ whole }) => whole) || (said.length > 0 && needs.length === 0);
    const after = isWhole ? undefined : placeOf.get(task.id)?.[said.length > 0 ? 'withNeeds' : 'otherwise'];
    return { ...task, ...(said.length > 0 && { needs }), ...(after !== undefined && { after }) };
  });
  const { cycle } = sortTasks(linked);
  if (cycle)
    throw new BelayError(
      'bad_track',
      `${path} has a cycle: task ${cycle[0]} needs ${cycle.slice(1).join(', which needs ')}. Take one of those dependencies out.`,
    );
  return linked;
}

/** A task with no id takes its position. If ids then repeat, as when each phase counts from 1, all do. */
function withUniqueIds(tasks: Task[]): Task[] {
  const named = tasks.map((task, index) => ({ ...task, id: task.id || String(index + 1) }));
  const unique = new Set(named.map((task) => task.id)).size === named.length;
  return unique ? named : tasks.map((task, index) => ({ ...task, id: String(index + 1) }));
}

const deepestPart = 6;

/** The numbered items in a task's text. */
function partsOf({ text }: Task): { id: string; line: string }[] {
  return text
    .split('\n')
    .slice(1)
    .flatMap((line) => {
      const id = /^[^\p{L}\d]{0,40}(?:x\][^\p{L}\d]{0,9})?(\d+(?:\.\d+)+)/iu.exec(line)?.[1];
      return id ? { id, line } : [];
    });
}

/** `t1` and `T001` are the same id. */
const plain = (id: string): string => id.toLowerCase().replace(/-|(?<!\d)0+(?=\d)/g, '');
const lettersOf = (id: string): string => /^[a-z]*/.exec(plain(id))?.[0] ?? '';

function resolver(tasks: Task[], written: Task[], path: string): (reference: Reference, owner: Task) => string[] {
  const index = (idOf: (task: Task, position: number) => string): Map<string, Task[]> => {
    const found = new Map<string, Task[]>();
    for (const [position, task] of tasks.entries()) {
      const key = idOf(task, position);
      found.set(key, [...(found.get(key) ?? []), task]);
    }
    return found;
  };
  const byWrittenId = index((_, position) => plain(written[position]?.id ?? ''));
  const byId = index(({ id }) => plain(id));
  const byNumber = index(({ id }) => plain(id).slice(lettersOf(id).length));
  const kindsOfId = new Set(tasks.map(({ id }) => lettersOf(id)));

  const named = (id: string, owner: Task): Task | undefined => {
    const all = byWrittenId.get(plain(id)) ?? byId.get(plain(id)) ?? byNumber.get(plain(id)) ?? [];
    return all.length > 1 ? all.find(({ section }) => section === owner.section) : all[0];
  };
  const parts = new Map(tasks.map((task) => [task, new Set(partsOf(task).map(({ id }) => id))]));
  /** `2.1` is a part of task 2. */
  const holderOf = (id: string, owner: Task): Task | undefined => {
    const numbers = id.split('.').slice(0, deepestPart);
    const parents = numbers.flatMap((_, depth) => named(numbers.slice(0, depth + 1).join('.'), owner) ?? []);
    return parents.findLast((task) => parts.get(task)?.has(id));
  };
  const find = (id: string, certain: boolean, owner: Task): Task | undefined => {
    const task = named(id, owner) ?? holderOf(id, owner);
    // "Depends on UTF-8" names no task, unless the plan's ids look like that.
    if (task || !(certain || kindsOfId.has(lettersOf(id)))) return task;
    const ids = listSome(
      tasks.map((it) => it.id),
      10,
    );
    const problem = byWrittenId.has(plain(id))
      ? `several tasks have that id. Give each task an id of its own.`
      : `there is no such task. Its tasks are: ${ids}.`;
    throw new BelayError('bad_track', `${path}: task ${owner.id} needs "${id}", and ${problem}`);
  };
  return ({ from, to, certain, mayBeIssue }, owner) => {
    if (mayBeIssue && !named(from, owner)) return [];
    const first = find(from, certain, owner);
    const last = to === undefined ? first : first && find(to, certain, owner);
    if (!first || !last) return [];
    const [start = 0, end = 0] = [tasks.indexOf(first), tasks.indexOf(last)].toSorted((a, b) => a - b);
    // One part of a task may need another.
    const isOwnPart = !named(to ?? from, owner);
    return tasks.slice(start, end + 1).flatMap((task) => (task === owner && isOwnPart ? [] : task.id));
  };
}

const mark = /\[P\]|\(P\)/i;

/** Kiro marks the parts of a task, and leaves the task itself unmarked. */
function isParallel(task: Task): boolean {
  if (mark.test(task.title.replace(/`[^`]*`|\w\(p\)|\w\[p\]/gi, ''))) return true;
  const parts = partsOf(task);
  return parts.length > 0 && parts.every(({ line }) => mark.test(line));
}

/**
 * In a plan with `[P]` or `(P)`, marked neighbours under one heading do not need each other, and any other task needs all
 * before it, or if it names some, those and the earlier headings'. This gives each task's `after` for both cases.
 */
function placesByMarks(tasks: Task[]): Map<string, { withNeeds: string; otherwise: string }> {
  const places = new Map<string, { withNeeds: string; otherwise: string }>();
  if (!tasks.some(isParallel)) return places;
  let sectionStart: Task | undefined;
  let groupStart: Task | undefined;
  for (const task of tasks.filter(({ done }) => !done)) {
    if (sectionStart?.section !== task.section) [sectionStart, groupStart] = [task, undefined];
    groupStart = isParallel(task) ? (groupStart ?? task) : undefined;
    places.set(task.id, { withNeeds: (groupStart ?? sectionStart).id, otherwise: (groupStart ?? task).id });
  }
  return places;
}
