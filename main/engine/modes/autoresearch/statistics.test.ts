import { expect, test } from 'vitest';
import { simulate } from '../../../../e2e/support/simulated-night.ts';
import { nextInContest, pairsOf as pairsTaken, testOf } from './schedule.ts';
import { decide, firstSide, gainInterval, levelOf, noiseOf } from './statistics.ts';

const pairsOf = (candidates: number[], incumbents: number[]) =>
  candidates.map((candidate, index) => ({ candidate, incumbent: incumbents[index] }));
const noisy = [[9, 10, 11, 10, 10]];
const rule = { direction: 'higher', repeats: 12, experiments: 50 } as const;
const decision = (history, screening, pairs = [], settings = {}, round = 1) =>
  decide({ history, level: levelOf(history), screening, pairs }, testOf({ ...rule, ...settings }, round));

test('where there is no noise, any gain is kept and a tie is not', () => {
  const history = [[0.1, 0.1, 0.1, 0.1, 0.1]];
  expect(noiseOf(history).deviation).toBe(0);
  expect(decision(history, 0.1)).toBe('discard');
  expect(decision(history, 0.1001, pairsOf([0.1001, 0.1001, 0.1001], history[0]))).toBe('keep');
});

test('the score that earned the pairs does not count towards the keep', () => {
  expect(decision(noisy, 1000)).toBe('measure_again');
  expect(decision(noisy, 1000, pairsOf([10], [10.5]))).toBe('discard');
});

test('one bad run of the incumbent does not make a keep', () => {
  const pairs = pairsOf(Array(12).fill(10), [-400, ...Array(11).fill(10)]);
  expect(decision(Array(20).fill(noisy[0]), 12, pairs)).toBe('discard');
});

test('a longer night, or a second incumbent, asks for more evidence', () => {
  const readings = [Array(10).fill(noisy[0]), 12, pairsOf([12.2, 12.2, 12.2], [10, 10, 10])] as const;
  expect(decision(...readings)).toBe('keep');
  expect(decision(...readings, { experiments: 1000 })).toBe('measure_again');
  expect(decision(...readings, {}, 3)).toBe('measure_again');
});

test('drift is not noise, and the order of a pair alternates', () => {
  expect(
    noiseOf([
      [1, 3],
      [101, 103],
    ]),
  ).toEqual({ deviation: Math.SQRT2, freedom: 2 });
  expect(noiseOf([Array.from({ length: 50 }, (_, index) => index)]).deviation).toBeCloseTo(Math.SQRT1_2);
  expect([0, 1, 2].map(firstSide)).toEqual(['incumbent', 'candidate', 'incumbent']);
});

const contest = { experiment: 1, incumbent: 'old', candidate: 'new' };
const score = (purpose, side, value, job, node = job) => ({
  purpose,
  side,
  value,
  seed: 0,
  tree: contest[side],
  experiment: job === 'first' ? 0 : 1,
  slurm: { job, node },
});
const baseline = noisy[0].map((value) => score('noise', 'incumbent', value, 'first', 'slow'));

test.for([1, 12])('a first score is held against the incumbent on its own node, with %i repeats', (repeats) => {
  const taken = [...baseline, score('screening', 'candidate', 20, 'fast')];
  const next = () => nextInContest(taken, contest, { ...rule, repeats });
  expect(next()).toMatchObject({ purpose: 'noise' });
  taken.push(score('noise', 'incumbent', 30, 'faster'));
  expect(next()).toMatchObject({ purpose: 'screening' });
  taken.push(score('screening', 'candidate', 30, 'faster'), score('noise', 'incumbent', 30, 'faster'));
  expect(next()).toBe('discard');
});

test('no pair has its halves in two allocations', () => {
  const taken = [
    score('pair', 'incumbent', 1, 'a'),
    score('pair', 'candidate', 2, 'a'),
    score('pair', 'candidate', 3, 'a'),
    score('pair', 'incumbent', 40, 'b'),
  ];
  const screened = [...baseline, score('screening', 'candidate', 20, 'a', 'slow'), ...taken];
  expect(nextInContest(screened, contest, rule)).toMatchObject({ purpose: 'pair', side: 'candidate' });
  taken.push(score('pair', 'candidate', 50, 'b'));
  expect(pairsTaken(taken, 'pair', contest, rule)).toEqual(pairsOf([2, 50], [1, 40]));
});

test('the interval is that of a paired t-test', () => {
  // Student's own sleep data, whose published interval is 0.70 to 2.46.
  const { gain, low, high } = gainInterval(
    pairsOf([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4], [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]),
  );
  expect([gain, low, high].map((value) => value.toFixed(2))).toEqual(['1.58', '0.70', '2.46']);
});

test('on pure noise it seldom keeps anything, where keep-if-better nearly always does', () => {
  const { falseKeeps, found, measurements } = simulate('normal', 100);
  expect(falseKeeps).toBeLessThan(0.03);
  expect(found).toBeGreaterThan(0.85);
  expect(measurements).toBeLessThan(2.5);
  expect(simulate('normal', 30, { repeats: 1 }).falseKeeps).toBeGreaterThan(0.85);
});

test('nor does it keep anything for being measured on a faster node', () => {
  const { falseKeeps, found } = simulate('normal', 30, { lanes: 4, nodes: 4, preemption: 0.3 });
  expect(falseKeeps).toBeLessThan(0.05);
  expect(found).toBeGreaterThan(0.75);
});

test('a comparison that was left in mid-pair, with no node on record, goes on from there', () => {
  const taken = [
    ...baseline,
    score('screening', 'candidate', 20),
    ...['incumbent', 'candidate', 'candidate'].map((side) => score('pair', side, side === 'candidate' ? 20 : 10)),
  ].map((it) => ({ ...it, slurm: undefined }));
  let next;
  while (typeof (next = nextInContest(taken, contest, rule)) !== 'string')
    taken.push({ ...next, value: next.side === 'candidate' ? 20 : 10 });
  expect([
    next,
    taken
      .slice(baseline.length)
      .map(({ side }) => side[0])
      .join(''),
  ]).toEqual(['keep', 'cicciic']);
});
