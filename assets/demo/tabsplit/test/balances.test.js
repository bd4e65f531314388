import assert from 'node:assert/strict';
import { test } from 'node:test';
import { balances } from '../src/balances.js';

test('credits the payer and debits everyone who shared', () => {
  const dinner = { payer: 'A', cents: 3000, among: ['A', 'B', 'C'] };
  assert.deepEqual(balances([dinner]), { A: 2000, B: -1000, C: -1000 });
});
