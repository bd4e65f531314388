import { expect, test } from 'vitest';
import {
  failcountSignal,
  freshFailcount,
  greenFailed,
  greenPassed,
  progressed,
  redFailed,
  resumed,
  taskFinished,
  timeLeft,
} from './failcount.ts';

const minute = 60_000;
const thresholds = { red_phase_threshold: 3, green_phase_threshold: 3, no_progress_minutes: 30 };
const fresh = freshFailcount(0);
const struggling = { red: 2, green: 2, bestPassing: 7, progressAt: 5 };

/** The state after one failed green a minute, each with this many tests passing. */
const afterGreens = (passing: (number | null)[]) =>
  passing.reduce((state, count, index) => greenFailed(state, count, (index + 1) * minute), fresh);

test('the third red failure gives up', () => {
  const twice = redFailed(redFailed(fresh));
  expect(failcountSignal(twice, thresholds, 0)).toBeNull();
  expect(failcountSignal(redFailed(twice), thresholds, 0)).toBe('red_phase');
});

test('the third green failure gives up', () => {
  expect(failcountSignal(afterGreens([4, 4]), thresholds, 0)).toBeNull();
  expect(failcountSignal(afterGreens([4, 4, 4]), thresholds, 0)).toBe('green_phase');
});

test.for([
  ['the first counts, however many tests pass', [9], 1, 0],
  ['more passing than ever before is progress', [1, 6, 9], 1, 3],
  ['winning back lost ground is not', [6, 2, 6], 3, 0],
  ['passing some after passing none is', [0, 3], 1, 2],
  ['a failure before the gate counts', [3, null], 2, 0],
  ['and sets no mark for the first gate to beat', [null, 3], 2, 0],
])('failed greens: %s', ([, passing, green, progressMinute]) => {
  expect(afterGreens(passing)).toMatchObject({ green, progressAt: progressMinute * minute });
});

test('a passed green resets both counters and the clock', () => {
  expect(greenPassed(9)).toEqual({ red: 0, green: 0, bestPassing: null, progressAt: 9 });
});

test('other progress resets only the clock, and a finished task its mark too', () => {
  expect(progressed(struggling, 9)).toEqual({ ...struggling, progressAt: 9 });
  expect(taskFinished(struggling, 9)).toEqual({ red: 2, green: 2, bestPassing: null, progressAt: 9 });
});

test('the clock runs from the last progress, and takes fractions of a minute', () => {
  const state = progressed(fresh, minute);
  const half = { ...thresholds, no_progress_minutes: 0.5 };
  expect([1, 1.25, 1.5, 9].map((at) => timeLeft(state, half, at * minute))).toEqual([30_000, 15_000, 0, 0]);
  expect(failcountSignal(state, half, 1.5 * minute - 1)).toBeNull();
  expect(failcountSignal(state, half, 1.5 * minute)).toBe('no_progress');
});

test('resuming keeps the counters after an interruption, and zeroes them after giving up', () => {
  expect(resumed(struggling, 'interruption', 9)).toEqual(struggling);
  expect(resumed(struggling, 'giving_up', 9)).toEqual(freshFailcount(9));
});
