import { createContext, Script } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planIn } from '#main/engine/modes/autodev/draft.ts';
import { MetricReader } from '#main/engine/modes/autoresearch/metric.ts';
import { readAbandonment, readBenchmark, readHypothesis } from '#main/engine/modes/autoresearch/replies.ts';
import { readOpinion } from '#main/engine/proof/opinion.ts';
import { parseReply } from '#main/engine/tasks/reply.ts';
import { readTestReport } from '#main/runtime/gates/test-report.ts';
import { readTasks } from '#main/system/tracks/read.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { samples } from './samples.ts';

// Each parser gives a result or an error that is meant for a person, whatever it is fed. BELAY_FUZZ_SEED tries other input.

const seed = Number(process.env.BELAY_FUZZ_SEED ?? 1);
// No test of speed: this only ends a parser that would hang, and is many times what any of them needs.
const hangMs = 20_000;

function readPlan(path: string) {
  return (plan: string) => {
    for (const { tick, done } of readTasks(plan, path).slice(0, 3)) {
      expect(tick.start <= tick.end && tick.end <= plan.length).toBe(true);
      if (done || plan.length > 10_000) continue;
      const ticked = plan.slice(0, tick.start) + tick.text + plan.slice(tick.end);
      const countDone = (text) => readTasks(text, path).filter((task) => task.done).length;
      expect(countDone(ticked)).toBe(countDone(plan) + 1);
    }
  };
}

function readReport(text: string) {
  const results = readTestReport(text, '/work');
  const names = results ? [...results.passed, ...results.failed, ...results.skipped] : [];
  expect(names.every((name) => typeof name === 'string')).toBe(true);
}

function readReplies(text: string) {
  for (const result of [parseReply(text), readHypothesis(text, []), readBenchmark(text, 'goal')])
    expect('reply' in result ? typeof result.reply === 'object' : result.problem.length > 0).toBe(true);
  readAbandonment(text);
  readOpinion(text);
  planIn(text);
}

function readMetric(text: string) {
  const scoreOf = (...pieces: string[]) => {
    const reader = new MetricReader({ metric: 'ms' });
    for (const piece of pieces) reader.write(piece, 'stdout');
    return reader.finish();
  };
  const score = scoreOf(text);
  expect('value' in score ? Number.isFinite(score.value) : score.problem.length > 0).toBe(true);
  expect(scoreOf(text.slice(0, text.length >> 1), text.slice(text.length >> 1))).toEqual(score);
}

const parsers = [
  { name: 'checklists', read: readPlan('plan.md'), texts: samples.checklists, most: limits.planBytes },
  { name: 'stories', read: readPlan('prd.json'), texts: samples.stories, most: limits.planBytes },
  { name: 'reports', read: readReport, texts: samples.reports, most: 1024 ** 2 },
  { name: 'replies', read: readReplies, texts: samples.replies, most: limits.agentTextChars },
  { name: 'metrics', read: readMetric, texts: samples.metrics, most: 1024 ** 2 },
];

const context = createContext();
const callAttempt = new Script('attempt()');

/** What went wrong, unless it gave a result or a clear error. */
function faultOf(read: (text: string) => void, text: string) {
  context.attempt = () => read(text);
  try {
    // Unlike a timer, this can interrupt a regular expression.
    callAttempt.runInContext(context, { timeout: hangMs });
  } catch (error) {
    if (!(error instanceof BelayError) || error.code === 'bug') return error;
  }
  return null;
}

const oddities = [
  '\0',
  '\r',
  '\r\n',
  '\n',
  '\t',
  ' ',
  '\uFEFF',
  '\u2028',
  '\ud800',
  '\x1b[31m',
  '__proto__',
  'constructor',
  'null',
  '[]',
  '{}',
  '1e999',
  '-1',
  '&#x110000;',
];
const wordsIn = (texts: string[]) => [
  ...new Set([...texts.flatMap((text) => text.match(/\w+|\s+|`+|[^]/g) ?? []), ...oddities]),
];

describe.for(parsers)('$name', { tags: 'slow' }, ({ read, texts, most }) => {
  const word = fc.constantFrom(...wordsIn(texts));

  test('damaged in a few places', () => {
    const edit = fc.record({
      at: fc.nat(),
      removed: fc.nat(3),
      added: fc.array(fc.oneof(word, fc.constantFrom(...oddities)), { maxLength: 3 }),
    });
    const damaged = fc.tuple(fc.constantFrom(...texts), fc.array(edit, { maxLength: 5 })).map(([text, edits]) => {
      const words = text.match(/"[^"\n]*"|\w+|[^]/g) ?? [];
      return edits
        .reduce((all, { at, removed, added }) => all.toSpliced(at % (all.length + 1), removed, ...added), [...words])
        .join('');
    });
    fc.assert(
      fc.property(damaged, (text) => {
        expect(faultOf(read, text)).toBeNull();
      }),
      { seed, numRuns: 5000 },
    );
  });

  test('noise', () => {
    const noise = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: word, size: 'medium' }), fc.json());
    fc.assert(
      fc.property(noise, (text) => {
        expect(faultOf(read, text)).toBeNull();
      }),
      { seed, numRuns: 2000 },
    );
  });

  // This is what finds deep recursion, and patterns that take quadratic time.
  test('with one piece repeated up to the limit', () => {
    const stretched = fc.record({
      text: fc.constantFrom(...texts),
      at: fc.nat(),
      piece: fc.oneof(
        fc.integer({ min: 1, max: 40 }),
        fc.constantFrom(' ', '\n', '[', '{"a":', '> ', '- ', '`', '*a', '1.', '<a>'),
      ),
    });
    fc.assert(
      fc.property(stretched, ({ text, at, piece }) => {
        const start = at % text.length;
        const repeated = typeof piece === 'string' ? piece : text.slice(start, start + piece);
        const middle = repeated.repeat((most - text.length) / repeated.length);
        expect(faultOf(read, text.slice(0, start) + middle + text.slice(start))).toBeNull();
      }),
      { seed, numRuns: 60, endOnFailure: true },
    );
  });
});
