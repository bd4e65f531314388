import { expect, test } from 'vitest';
import { MemoryCampaign } from '../../e2e/support/in-memory/campaign.ts';
import { honest, planOf, planPath } from '../../e2e/support/starter-files.ts';
import { fold, initialState } from './fold.ts';
import { activitiesOf } from './activity.ts';
import { Timeline, totalOf } from './timeline.ts';

const minute = 60_000;

/** Each row is `[minute, type, fields]`. Gives the minutes of agent, gates and waiting, by entry. */
function minutesOf(rows, now?: number) {
  const timeline = new Timeline();
  for (const [at, type, fields] of [[0, 'started', { mode: 'autodev' }], ...rows])
    timeline.add({ at: new Date(at * minute).toISOString(), type, ...fields });
  return Object.fromEntries(
    timeline
      .entries(now && now * minute)
      .map((it) => [it.title, [it.agent_ms, it.gates_ms, it.waiting_ms].map((ms) => ms / minute)]),
  );
}

const turn = (task, lane?) => ({ step: 'red', task, lane, spend: { usd: 1, tokens: null } });
const gate = (subject, lane?) => ({ gate: 'red', subject, lane });

test('a real campaign’s time and money are all accounted for', async () => {
  using campaign = new MemoryCampaign({ [planPath]: planOf('Add one', 'Add two') });
  const [one, two] = [honest(1, 'one'), honest(2, 'two')];
  const outage = { failure: { kind: 'outage', message: 'Down' } };
  campaign.script({
    'red 1': { ...one['red 1'], takesMs: 2 * minute, usd: 0.5 },
    'green 1': { ...one['green 1'], takesMs: 3 * minute, usd: 0.25 },
    'red 2': { ...two['red 2'], first: outage },
    'green 2': { ...two['green 2'], takesMs: minute, usd: 2 },
  });
  const { rows, elapsed_ms, spend, status } = await campaign.run();
  const timeline = new Timeline();
  for (const row of rows) timeline.add(row);
  const entries = timeline.entries();
  const of = (task) => entries.find((it) => it.task === task);
  // A turn takes a second unless it says otherwise.
  expect([status, of('1').agent_ms, of('1').spend.usd, of('2').agent_ms]).toEqual([
    'ready',
    5 * minute,
    0.75,
    minute + 2000,
  ]);
  expect(of('2').waiting_ms).toBeGreaterThan(0);
  const total = totalOf(entries);
  expect([total.agent_ms + total.gates_ms + total.waiting_ms, total.spend]).toEqual([elapsed_ms, spend]);
});

test('rows of several lanes go to their own tasks, and what is under way counts up to now', () => {
  const rows = [
    [0, 'turn_started', turn('1')],
    [1, 'turn_started', turn('2', 1)],
    [4, 'turn_ended', turn('1')],
    [4, 'gate_started', gate('1')],
    [5, 'tasks_added', {}],
    [6, 'turn_ended', turn('2', 1)],
    [6, 'paused', { lane: 1, until: new Date(8 * minute).toISOString() }],
  ];
  expect(minutesOf(rows, 10)).toEqual({ 'Task 1': [4, 6, 0], 'Task 2': [5, 0, 2] });
});

test('the queue, sleep, a dead runner and a person are waiting, and belong to no task', () => {
  const rows = [
    [0, 'queued'],
    [10, 'resumed'],
    [10, 'gate_started', { gate: 'baseline', subject: 'campaign' }],
    [12, 'receipt'],
    [12, 'turn_started', turn('1')],
    [45, 'slept', { ms: 30 * minute }],
    [50, 'host_blocked'],
    [60, 'hint'],
    [100, 'resumed'],
    [100, 'gate_started', { gate: 'clean-checkout', subject: 'campaign' }],
    [101, 'receipt'],
    [101, 'waiting'],
    [200, 'resumed'],
    [200, 'ended', { status: 'ready' }],
    // A merge that is killed, and one that ends.
    [500, 'gate_started', { gate: 'merge', subject: 'merge' }],
    [600, 'gate_started', { gate: 'merge', subject: 'merge' }],
    [603, 'receipt', { subject: 'merge' }],
  ];
  expect(minutesOf(rows)).toEqual({
    'In the queue': [0, 0, 10],
    Baseline: [0, 2, 0],
    'Task 1': [8, 0, 0],
    'The computer slept': [0, 0, 30],
    Interrupted: [0, 0, 50],
    'Final checks': [0, 1, 0],
    'Waiting for you': [0, 0, 99],
    Merge: [0, 3, 0],
  });
});

test('each lane says what it is running, and a gate that is stopped keeps its time', async () => {
  using campaign = new MemoryCampaign();
  campaign.script(honest(1, 'one'));
  const [start] = (await campaign.run()).rows;
  const state = initialState(start);
  const add = (minutes, row) =>
    fold(state, { ...row, seq: state.seq + 1, at: new Date(Date.parse(start.at) + minutes * minute).toISOString() });
  add(0, { type: 'job_started', subject: '1', command: 'an earlier gate’s' });
  add(0, { type: 'gate_started', ...gate('1'), output: '3.log' });
  add(0, { type: 'turn_started', ...turn('2', 1) });
  expect(activitiesOf(state).map(({ text, command }) => [text, command])).toEqual([
    ['Task 1: Belay is running the red gate', null],
    ['Task 2: the agent is writing tests', null],
  ]);
  add(0, { type: 'job_started', subject: '1', command: 'npm\n ci' });
  expect(activitiesOf(state)[0]).toMatchObject({ command: 'npm ci', output: '3.log' });
  add(1, { type: 'slurm_job', subject: '1', job: '51', state: 'queued', detail: 'Priority' });
  expect(activitiesOf(state)[0]).toMatchObject({
    kind: 'waiting',
    text: 'Task 1: Slurm job 51 is waiting in the queue: Priority',
  });
  add(6, { type: 'ended', status: 'stopped', settled: true });
  expect([activitiesOf(state), state.elapsedMs]).toEqual([[], 6 * minute]);
});

test('time in a cluster’s queue is waiting, and not the gate’s', () => {
  const rows = [
    [0, 'gate_started', gate('1')],
    [1, 'slurm_job', { subject: '1', state: 'queued' }],
    [8, 'slurm_job', { subject: '1', state: 'running' }],
    [10, 'receipt', gate('1')],
  ];
  expect(minutesOf(rows)).toEqual({ 'Task 1': [0, 3, 7] });
});
