import assert from 'node:assert/strict';
import { test } from 'node:test';
import { format, split } from '../src/money.js';

test('formats cents as dollars', () => {
  assert.equal(format(1999), '$19.99');
  assert.equal(format(-50), '-$0.50');
});

test('splits an amount evenly', () => {
  assert.deepEqual(split(3000, 3), [1000, 1000, 1000]);
});
