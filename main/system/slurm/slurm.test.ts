import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { slurmSchema } from '#shared/schemas/slurm.ts';
import { Journal } from './journal.ts';
import { Queue } from './queue.ts';
import { Spool } from './spool.ts';
import { standingOf } from './standing.ts';

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'belay-slurm-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

test.for([
  ['PENDING', 'Priority', false, '', { is: 'queued', reason: 'Priority' }],
  ['PENDING', 'QOSMaxJobsPerUserLimit', false, '', { is: 'queued' }],
  ['PENDING', 'QOSMaxWallDurationPerJobLimit', false, '', { is: 'hopeless' }],
  ['PENDING', 'BeginTime', true, '', { cause: 'cluster' }],
  ['PENDING', 'launch failed requeued held', false, '', { cause: 'cluster' }],
  ['COMPLETING', 'None', true, '', { is: 'ending' }],
  ['OUT_OF_MEMORY', 'None', true, '', { cause: 'memory' }],
  ['CANCELLED', 'None', true, 'error: Exceeded job memory limit', { cause: 'memory' }],
  ['FAILED', 'NonZeroExitCode', false, '', { cause: 'fault' }],
  [undefined, '', true, '*** JOB 7 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***', { cause: 'time' }],
  [undefined, '', true, '*** JOB 7 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO PREEMPTION ***', { cause: 'cluster' }],
])('a job that is %s, for %s', ([state, reason, hasBegun, log, standing]) => {
  expect(standingOf(state && { id: '7', name: '', state, reason }, hasBegun, () => log)).toMatchObject(standing);
});

test('a hundred lanes share one query, at most every five seconds, and fewer while nothing happens', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const asked = [];
  const queue = new Queue(async () => (asked.push(performance.now()), []));
  const { signal } = new AbortController();
  for (let second = 0; second < 300; second++) {
    if (second < 60) queue.hurry();
    for (let lane = 0; lane < 100; lane++) queue.look(signal);
    await vi.advanceTimersByTimeAsync(1000);
  }
  const gaps = asked.slice(1).map((at, index) => at - asked[index]);
  expect([Math.min(...gaps), gaps[3], gaps.at(-1)]).toEqual([5000, 5000, 30_000]);
});

test('a journal gives only whole lines that have arrived', () => {
  const path = join(folder(), 'journal');
  const journal = new Journal(path);
  expect(journal.take()).toBeNull();
  writeFileSync(path, '"é"\n"tw');
  expect(journal.take()).toEqual(['é']);
  appendFileSync(path, '\0\0\0"three"\n');
  expect(journal.take()).toEqual([]);
  writeFileSync(path, '"é"\n"two"\n"three"\n');
  expect(journal.take()).toEqual(['two', 'three']);
});

test('only one job can serve a spool, and it stops when that is deleted', () => {
  const spool = Spool.create(folder());
  const onNode = new Spool(spool.folder);
  expect([onNode.claim(), onNode.claim(), onNode.isClosed]).toEqual([true, false, false]);
  spool.remove();
  onNode.refresh();
  expect(onNode.isClosed).toBe(true);
});

test.for([
  [
    ['--partition=gpu', '-p', 'gpu', '--gres=gpu:1', '--wait-all-nodes=1', '--cluster-constraint=a', '--comment=a b'],
    true,
  ],
  [['--partition gpu'], false],
  [['gpu'], false],
  [['--wrap=id'], false],
  [['-Jname'], false],
  [['--array=1-9'], false],
  [['--'], false],
])('the arguments %j are accepted: %s', ([args, accepted]) => {
  expect(slurmSchema.safeParse({ args }).success).toBe(accepted);
});
