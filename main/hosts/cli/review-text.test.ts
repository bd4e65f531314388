import { expect, test } from 'vitest';
import { closingReport } from '#main/engine/modes/autodev/reports.ts';
import { failureReport } from '#main/engine/reports/failure.ts';
import { taskProgress } from '#main/engine/tasks/progress.ts';
import { fold, initialState } from '#shared/ledger/fold.ts';
import { inLane } from '#shared/ledger/state.ts';
import { summarize } from '#shared/ledger/summary.ts';
import { needsAPerson } from '#shared/policy/attention.ts';
import { movedYardsticks, reviewedTasks } from '#shared/policy/review.ts';
import { describeRow } from '#shared/wording/narration.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { honest, planOf, planPath } from '../../../e2e/support/starter-files.ts';
import { reviewText } from './review-text.ts';

const mutant = (fate, line) => ({ path: 'src/one.js', line, description: `${line} became 0`, fate });
const plain = {
  needed: true,
  failedBefore: ['one works'],
  asserted: true,
  obstacle: null,
  exitCodesOnly: false,
  excused: [],
  doubts: [],
  reason: 'The tests need the code.',
  mutation: { mutants: [mutant('caught', 1)], note: null },
  opinion: null,
};

/** All that is shown of a campaign whose slice of two tasks ended as `finish` says. */
async function shown(finish, branchDoubts = []) {
  using campaign = new MemoryCampaign({ [planPath]: planOf('Add one', 'Export it', '[manual] Look') });
  const turns = honest(1, 'one');
  campaign.script({ 'red 1': { ...turns['red 1'], reply: { through: '2' } }, 'green 2': turns['green 1'] });
  const [start, ...rest] = (await campaign.run()).rows;
  const blank = { proof: 'proven', evidence: undefined, idle: [], closing: {}, warnings: [] };
  const rows = rest.map((row) => {
    if (row.type === 'tasks_finished') return { ...row, ...blank, ...finish };
    return row.type === 'receipt' && row.gate === 'clean-checkout' ? { ...row, facts: { doubts: branchDoubts } } : row;
  });
  const state = initialState(start);
  for (const row of rows) fold(state, row);
  const review = {
    ...summarize(state, 'ledger'),
    tasks: reviewedTasks(state),
    commits: state.commits,
    gates: [],
    artifacts: [],
    needs_a_person: needsAPerson(state),
    yardsticks: movedYardsticks(state),
    files: [],
    merge: null,
  };
  const ending = { status: 'gave_up', signal: 'budget', reason: 'Time is up.' };
  const failure = failureReport(inLane(state), taskProgress(inLane(state)), ending, new Date());
  const narration = describeRow(rows.find(({ type }) => type === 'tasks_finished'));
  return { review, narration, texts: [reviewText(review), closingReport(state), failure] };
}

test('plain honest work has no doubts, and three lines of evidence', async () => {
  const { review, texts } = await shown({ evidence: plain });
  expect(review.needs_a_person).toMatchObject([{ task: '3', kind: 'manual', text: 'Left for a person' }]);
  expect(texts[0]).toContain(
    'Task 1, 2 proven\n  · The tests need the code.\n  ✓ Planted faults (mutants): 1 caught.\n  · No second opinion.',
  );
  expect(texts.join()).not.toContain('Doubts');
});

test('doubts come first, once for a slice, and every text gives the evidence', async () => {
  const evidence = {
    ...plain,
    exitCodesOnly: true,
    excused: ['rotten works'],
    doubts: [{ kind: 'changed_behaviour', text: 'zero works now fails', path: 'test/zero.test.js', line: 4 }],
    mutation: { mutants: [mutant('caught', 1), mutant('survived', 2)], note: 'The time ran out.' },
    opinion: {
      criteria: [
        { text: 'It is one', met: true, test: 'one works' },
        { text: 'It is exported', met: false, test: null },
      ],
      findings: [{ text: 'A constant', path: 'src/one.js', line: 1 }],
    },
  };
  const { review, texts } = await shown(
    { proof: 'checked', evidence, warnings: ['No generator'], closing: { 2: 'All done' } },
    [{ kind: 'test_removed', text: 'A first version fails' }],
  );
  expect(review.needs_a_person.map(({ task, kind }) => `${task} ${kind}`).join()).toBe(
    '1 changed_behaviour,1 unmet_criterion,1 finding,1 warning, test_removed,3 manual',
  );
  expect(review.needs_a_person[0]).toMatchObject({ title: 'Add one', proof: 'checked', note: null, line: 4 });
  expect(review.tasks.map(({ note }) => note)).toEqual([null, 'All done', null]);
  const inOrder = [
    'Task 1. Changed behaviour: zero works now fails (test/zero.test.js:4)',
    'The agent warns: No generator',
    'The whole branch. Test removed',
    '1 caught, 1 survived. The time ran out.',
    'Mutant survived: 2 became 0 (src/one.js:2)',
    'exit codes decided',
    'before any work: rotten works',
    'Second opinion, a model’s word',
    'Met: It is one (test: one works)',
    'Not met: It is exported (no test)',
    'The agent’s word on task 2: All done',
  ];
  for (const text of texts) {
    expect(inOrder.filter((words) => text.split(words).length !== 2)).toEqual([]);
    expect(inOrder.toSorted((a, b) => text.indexOf(a) - text.indexOf(b))).toEqual(inOrder);
  }
});

test('an agent’s words stay text', async () => {
  const words = 'Done\u001b[2J\n## Gates\n<img src=x> [a](b)';
  const { texts } = await shown({ evidence: plain, warnings: [words], closing: { 1: words } });
  expect(texts[0]).not.toContain('\u001b');
  expect(texts[0]).not.toContain('\n## Gates');
  for (const report of texts.slice(1)) expect(report).toContain('Done ## Gates \\<img src=x\\> \\[a\\](b)');
});

test('a proof claims no more than its rule tried', async () => {
  for (const text of (await shown({})).texts) expect(text).toContain('by the earlier rule');
  const mutation = { mutants: [], note: 'Mutants are turned off.' };
  const { texts, narration } = await shown({ evidence: { ...plain, mutation } });
  expect(narration.text).toMatch(/Tests fail without the code, and pass with it\.$/);
  for (const text of texts) expect(text).toContain(mutation.note);
  expect(texts.join()).not.toContain('caught');
});

test('an idle task is claimed, and hides none of its slice’s doubts', async () => {
  const evidence = { ...plain, doubts: [{ kind: 'suppression', text: 'ts-nocheck' }] };
  const { review, narration } = await shown({ evidence, idle: ['1'] });
  expect(review.needs_a_person.map(({ task, kind }) => `${task} ${kind}`).join()).toBe(
    '2 suppression,1 claimed,3 manual',
  );
  expect(narration.text).toMatch(/^Task 2 proven.* Task 1 claimed: the agent changed nothing for it\.$/);
});

test('the steps that a task can do without are narrated as such', () => {
  const turn = { type: 'turn_started', step: 'review', task: '2', attempt: 1 };
  expect([
    describeRow(turn, 'autodev').text,
    describeRow(turn, 'autoresearch').text,
    describeRow({ ...turn, step: 'strengthen' }).text,
    describeRow({ ...turn, type: 'turn_skipped', reason: 'No login.' }).text,
    describeRow({ type: 'receipt', gate: 'mutants', subject: '2', verdict: 'fail', reason: '' }).tone,
  ]).toEqual([
    'Task 2: a model is giving a second opinion',
    'Experiment 2: a model is giving a second opinion',
    'Task 2: the agent is strengthening the tests',
    'Going on without a second opinion. No login.',
    'warning',
  ]);
});
