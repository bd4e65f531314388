import { expect, test } from 'vitest';
import { simulate } from '../../../../e2e/support/simulated-night.ts';
import { decide, gainInterval, nextSide, noiseOf } from './statistics.ts';

const pairsOf = (candidates: number[], incumbents: number[]) =>
  candidates.map((candidate, index) => ({ candidate, incumbent: incumbents[index] }));
const noisy = [[9, 10, 11, 10, 10]];

test('where there is no noise, any gain is kept and a tie is not', () => {
  const history = [[0.1, 0.1, 0.1, 0.1, 0.1]];
  expect(noiseOf(history).deviation).toBe(0);
  expect(decide({ history, screening: 0.1, pairs: [] }, 6)).toBe('discard');
  expect(decide({ history, screening: 0.1001, pairs: pairsOf([0.1001, 0.1001, 0.1001], history[0]) }, 6)).toBe('keep');
});

test('the score that earned the pairs does not count towards the keep', () => {
  expect(decide({ history: noisy, screening: 1000, pairs: [] }, 6)).toBe('measure_again');
  expect(decide({ history: noisy, screening: 1000, pairs: pairsOf([10], [10.2]) }, 6)).toBe('discard');
});

test('one bad run of the incumbent does not make a keep', () => {
  const history = Array(20).fill(noisy[0]);
  expect(
    decide({ history, screening: 12, pairs: pairsOf([10, 10, 10, 10, 10, 10], [-40, 10, 10, 10, 10, 10]) }, 6),
  ).toBe('discard');
});

test('drift between groups is not noise, and the order of a pair alternates', () => {
  expect(
    noiseOf([
      [1, 3],
      [101, 103],
    ]),
  ).toEqual({ deviation: Math.SQRT2, freedom: 2 });
  expect([0, 1, 2, 3, 4].map((taken) => nextSide(taken)[0]).join('')).toBe('iccii');
});

test('the interval is that of a paired t-test', () => {
  // Student's own sleep data, whose published interval is 0.70 to 2.46.
  const { gain, low, high } = gainInterval(
    pairsOf([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4], [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]),
  );
  expect([gain, low, high].map((value) => value.toFixed(2))).toEqual(['1.58', '0.70', '2.46']);
});

test('on pure noise it seldom keeps anything, where keep-if-better nearly always does', () => {
  const { falseKeeps, found } = simulate('normal', 150);
  expect(falseKeeps).toBeLessThan(0.1);
  expect(found).toBeGreaterThan(0.75);
  expect(simulate('normal', 50, 1).falseKeeps).toBeGreaterThan(0.85);
});
