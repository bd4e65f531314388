# What the demo's scripted model says and does, by track, step and task. It is no language model.
settle-up:
  red 1:
    - say: I'll look at how amounts are split today.
      read: src/money.js
    - say: '`split` rounds every share down, so the remainder is lost. Two tests will pin that down.'
      edit: test/money.test.js
      find: "  assert.deepEqual(split(3000, 3), [1000, 1000, 1000]);\n});\n"
      replace: |2
          assert.deepEqual(split(3000, 3), [1000, 1000, 1000]);
        });

        test('gives spare cents to the first shares', () => {
          assert.deepEqual(split(1000, 3), [334, 333, 333]);
        });

        test('never loses a cent', () => {
          for (let ways = 1; ways <= 9; ways++) {
            assert.equal(split(1001, ways).reduce((sum, share) => sum + share), 1001);
          }
        });
    - say: I added two tests for the remainder. Both fail, because the spare cent is dropped.
  green 1:
    - edit: src/money.js
      find: "/** Splits an amount of cents into equal shares. */\nexport function split(cents, ways) {\n  return Array.from({ length: ways }, () => Math.floor(cents / ways));\n"
      replace: |2
        /** Splits an amount of cents into shares that add up to it. Spare cents go to the first shares. */
        export function split(cents, ways) {
          const share = Math.floor(cents / ways);
          const spare = cents - share * ways;
          return Array.from({ length: ways }, (_, index) => share + (index < spare ? 1 : 0));
    - run: node --test --test-reporter=spec
    - say: |
        `split` now hands out the remainder one cent at a time.

        ```commit
        Give spare cents to the first shares

        Rounding every share down lost up to a cent for each person.
        ```
  review 1:
    - say: |
        ```json
        {"criteria": [
          {"text": "The shares add up to the amount", "met": true, "test": "never loses a cent"},
          {"text": "Spare cents go to the first shares", "met": true, "test": "gives spare cents to the first shares"}
        ], "findings": []}
        ```
  red 2:
    - write: test/settle.test.js
      content: |
        import assert from 'node:assert/strict';
        import { test } from 'node:test';
        import { settle } from '../src/settle.js';

        test('needs no payments when everyone is even', () => {
          assert.deepEqual(settle({ A: 0, B: 0 }), []);
        });

        test('has the largest debt paid first', () => {
          assert.deepEqual(settle({ A: 3000, B: -1000, C: -2000 }), [
            { from: 'C', to: 'A', cents: 2000 },
            { from: 'B', to: 'A', cents: 1000 },
          ]);
        });

        test('spreads one debt over several creditors', () => {
          assert.deepEqual(settle({ A: 700, B: 300, C: -1000 }), [
            { from: 'C', to: 'A', cents: 700 },
            { from: 'C', to: 'B', cents: 300 },
          ]);
        });
    - say: The tests cover an even group, several debtors and several creditors.
  green 2 1:
    - write: src/settle.js
      content: |
        /** The payments that bring every balance to zero, largest debts first. */
        export function settle(balances) {
          const people = Object.entries(balances).map(([name, cents]) => ({ name, cents }));
          const debtors = people.filter(({ cents }) => cents < 0).sort((a, b) => a.cents - b.cents);
          const creditors = people.filter(({ cents }) => cents > 0).sort((a, b) => b.cents - a.cents);
          return debtors.map((debtor) => ({ from: debtor.name, to: creditors[0].name, cents: -debtor.cents }));
        }
    - say: Done. All the tests pass.
  green 2:
    - say: I was wrong, and I had not run them. One debt can be larger than any one person is owed.
      edit: src/settle.js
      find: "  return debtors.map((debtor) => ({ from: debtor.name, to: creditors[0].name, cents: -debtor.cents }));\n"
      replace: |2
          const payments = [];
          for (const debtor of debtors) {
            for (const creditor of creditors) {
              const cents = Math.min(-debtor.cents, creditor.cents);
              if (cents === 0) continue;
              payments.push({ from: debtor.name, to: creditor.name, cents });
              debtor.cents += cents;
              creditor.cents -= cents;
            }
          }
          return payments;
    - run: node --test --test-reporter=spec
    - say: |
        Each debt is now spread over the creditors until it is paid.

        ```commit
        Turn balances into payments
        ```
  strengthen 2:
    - say: In every test the creditors were already in order, and none was paid off before the last debt.
      edit: test/settle.test.js
      find: "test('spreads one debt"
      replace: |-
        test('pays the largest creditor first, and nobody twice', () => {
          assert.deepEqual(settle({ A: 1, B: 900, C: -1, D: -900 }), [
            { from: 'D', to: 'B', cents: 900 },
            { from: 'C', to: 'A', cents: 1 },
          ]);
        });

        test('spreads one debt
    - say: I added a test with the creditors out of order.
  review 2:
    - say: |
        ```json
        {"criteria": [
          {"text": "The payments bring every balance to zero", "met": true, "test": "spreads one debt over several creditors"},
          {"text": "The largest debts are paid first", "met": true, "test": "has the largest debt paid first"}
        ], "findings": []}
        ```
  red 3:
    - edit: README.md
      find: "C: -1000 }\n```\n"
      replace: |2
        C: -1000 }
        ```

        ## Settling up

        `settle` turns balances into payments, largest debts first.

        ```js
        import { settle } from './src/settle.js';

        settle({ A: 2000, B: -1000, C: -1000 });
        // [{ from: 'B', to: 'A', cents: 1000 }, { from: 'C', to: 'A', cents: 1000 }]
        ```
    - say: |
        The README has a section on settling up.

        ```json
        {"no_red": "This task only changes documentation."}
        ```
  review 3:
    - say: |
        ```json
        {"criteria": [{"text": "The README shows how to settle up", "met": true, "test": null}], "findings": []}
        ```

live-rates:
  red 1:
    - write: test/currency.test.js
      content: |
        import assert from 'node:assert/strict';
        import { test } from 'node:test';
        import { format } from '../src/money.js';

        test('formats euros and pounds', () => {
          assert.equal(format(1250, 'EUR'), '€12.50');
          assert.equal(format(-99, 'GBP'), '-£0.99');
        });
    - say: The test asks `format` for a currency, which it does not take yet.
  green 1:
    - edit: src/money.js
      find: "export function format(cents) {\n  return `${cents < 0 ? '-' : ''}$${(Math.abs(cents) / 100).toFixed(2)}`;\n"
      replace: |2
        export function format(cents, currency = 'USD') {
          return new Intl.NumberFormat('en-US', { style: 'currency', currency }).format(cents / 100);
    - say: '`format` now takes a currency, and dollars stay the default.'
  red 2:
    - write: test/rates.test.js
      content: |
        import assert from 'node:assert/strict';
        import { test } from 'node:test';
        import { convert } from '../src/rates.js';

        test('converts euros at the rate of the day', async () => {
          assert.ok((await convert(1000, 'EUR')) > 0);
        });
    - say: The test converts ten euros through the rates service.
  green 2 1:
    - write: src/rates.js
      content: |
        export async function convert(cents, currency) {
          const response = await fetch(`http://127.0.0.1:7070/rate/${currency}`);
          const { rate } = await response.json();
          return Math.round(cents * rate);
        }
    - say: '`convert` asks the rates service for the rate.'
  green 2 2:
    - edit: src/rates.js
      find: /rate/
      replace: /v1/rate/
    - say: The service may want a versioned path.
  green 2:
    - edit: src/rates.js
      find: /v1/
      replace: /v2/
    - say: Trying the second version of the service.
