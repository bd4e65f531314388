import { expect, test } from 'vitest';
import { timeAxis } from './time-axis.ts';

const hour = 3_600_000;
const axisOf = (...spans) =>
  timeAxis([{ spans: spans.map(([kind, from, to]) => ({ kind, from: from * hour, to: to * hour })) }]);

test('a weekend’s wait leaves most of the width to the work', () => {
  const { place, shortened } = axisOf(['agent', 0, 1], ['waiting', 1, 61], ['gates', 61, 62]);
  expect([shortened, place(0), place(62 * hour)]).toEqual([true, 0, 1]);
  expect(place(hour)).toBeCloseTo(1 / 2.3);
});

test('a wait while another lane works is drawn at its length', () => {
  const { place, shortened } = axisOf(['agent', 0, 10], ['waiting', 1, 9]);
  expect([shortened, place(9 * hour)]).toEqual([false, 0.9]);
});
