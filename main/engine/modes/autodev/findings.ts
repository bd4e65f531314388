import type { Seed } from '#shared/schemas/handoff.ts';
import type { CardDraft, Findings } from '#shared/schemas/knowledge.ts';
import type { Row, Signal } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { escapeMarkdown, fenced, formatDuration, keepEnd, lastLines, listSome, plural } from '#shared/text.ts';
import { signalWords } from '#shared/wording/campaign.ts';

/** The other signals say something about the night, and nothing about the project. */
const stuckSignals: readonly (Signal | null)[] = ['red_phase', 'green_phase', 'no_progress'];
const failuresWorthACard = 2;
const mostHardTasks = 5;
const slowdown = { factor: 2, leastMs: 10_000 };

const flakyTestsIn = (reason: string): string | undefined =>
  /Flaky, and passed on a second run: (.*)\./.exec(reason)?.[1];

const bullets = (items: string[]): string => [...new Set(items)].map((item) => `- ${escapeMarkdown(item)}`).join('\n');

function lesson(title: string, paragraphs: string[], receipts: Row<'receipt'>[], commits: string[] = []): CardDraft {
  const body = paragraphs.filter(Boolean).join('\n\n');
  return { kind: 'lesson', title, body, receipts: receipts.slice(-8).map(({ seq }) => seq), commits };
}

const outputOf = (text = ''): string => text.trim() && fenced(keepEnd(lastLines(text, 12), 800));

function deadEnd({ signal, work, lane, receipts, verdicts, start }: LaneState): CardDraft[] {
  const name = escapeMarkdown(start.name);
  if (signal === 'integration') {
    const failed = Object.values(verdicts).filter(({ verdict }) => verdict !== 'pass');
    const paragraphs = [`The tasks of ${name} were done, and then:`, bullets(failed.map(({ reason }) => reason))];
    return [lesson(`${start.name} failed its final checks`, [...paragraphs, outputOf(failed.at(-1)?.tail)], failed)];
  }
  const task = work.tasks.find(({ id }) => id === lane.cursor?.task);
  if (!signal || !stuckSignals.includes(signal) || !task) return [];
  const failures = work.failures.filter((failure) => failure.task === task.id);
  const paragraphs = [
    `${signalWords[signal]}, in task ${escapeMarkdown(task.id)} of ${name}.`,
    bullets(failures.slice(-3).map(({ reason }) => reason)),
    outputOf(failures.at(-1)?.output),
  ];
  return [
    lesson(
      `Dead end: ${task.title}`,
      paragraphs,
      receipts.filter(({ subject }) => subject === task.id),
    ),
  ];
}

function hardTasks({ work, receipts, start }: LaneState): CardDraft[] {
  return work.tasks
    .flatMap(({ id, title, commit }) => {
      const failures = work.failures.filter(({ task, after_gate }) => task === id && after_gate);
      if (!commit || failures.length < failuresWorthACard) return [];
      const paragraphs = [
        `Task ${escapeMarkdown(id)} of ${escapeMarkdown(start.name)} passed after ${plural(failures.length, 'failed attempt')}:`,
        bullets(failures.slice(-5).map(({ reason }) => reason)),
      ];
      return lesson(
        `Hard to get right: ${title}`,
        paragraphs,
        receipts.filter(({ subject }) => subject === id),
        [commit],
      );
    })
    .slice(0, mostHardTasks);
}

// These two name no campaign, so that every campaign which meets the same tests proposes the same card.

function flakyTests({ receipts }: LaneState): CardDraft[] {
  const flaky = receipts.filter(({ reason }) => flakyTestsIn(reason));
  const names = flaky.map(({ reason }) => flakyTestsIn(reason) ?? '').toSorted();
  const paragraphs = ['These failed, and then passed on a second run of the same code:', bullets(names)];
  return flaky.length > 0 ? [lesson('Flaky tests', paragraphs, flaky)] : [];
}

function brokenTests({ verdicts: { baseline } }: LaneState): CardDraft[] {
  if (!baseline?.tests?.failed) return [];
  const { failed, failing } = baseline.tests;
  const names = `These failed before any work, and were excused: ${escapeMarkdown(listSome(failing.toSorted(), 20))}.`;
  return [lesson(`${plural(failed, 'test')} already failing`, [names], [baseline])];
}

/** Both gates run setup, tests and checks, so their times can be compared. It is one timing each, hence a hypothesis. */
function slowerTests({ verdicts, work: { track }, start }: LaneState): Seed[] {
  const { baseline: before, 'clean-checkout': after } = verdicts;
  if (!before?.tests || after?.verdict !== 'pass' || flakyTestsIn(after.reason) || !track?.inRepository) return [];
  if (after.duration_ms < Math.max(before.duration_ms * slowdown.factor, before.duration_ms + slowdown.leastMs))
    return [];
  return [
    {
      kind: 'hypothesis',
      observation: `Setup, tests and checks took ${formatDuration(after.duration_ms)} after ${start.name}, and ${formatDuration(before.duration_ms)} before it. Each was timed once.`,
      evidence: [track.path],
      suggested_experiment: `Time the tests repeatedly, and speed up the code that ${start.name} added or changed.`,
    },
  ];
}

export function findings(state: LaneState): Findings {
  return {
    cards: [deadEnd, hardTasks, flakyTests, brokenTests].flatMap((find) => find(state)),
    seeds: slowerTests(state),
  };
}
