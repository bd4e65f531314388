import fc from 'fast-check';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { takeTicket } from './queue.ts';

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'belay-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('however runners come and go, each has exactly the earlier ones ahead of it', async () => {
  const folder = scratch();
  const steps = fc.array(fc.oneof(fc.constant('join'), fc.constant('join'), fc.nat()), { maxLength: 40, size: 'max' });
  const property = fc.asyncProperty(steps, async (all) => {
    const line = [];
    for (const step of all) {
      if (step === 'join') line.push(await takeTicket(folder));
      else line.splice(Number(step) % (line.length || 1), 1)[0]?.[Symbol.dispose]();
      expect(line.map((ticket) => ticket.ahead())).toEqual([...line.keys()]);
    }
    for (const ticket of line) ticket[Symbol.dispose]();
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
  using _last = await takeTicket(folder);
  expect(readdirSync(folder)).toEqual(['1', 'dispenser']);
});

test('runners that arrive together get different places', async () => {
  const folder = scratch();
  const tickets = await Promise.all(Array.from({ length: 12 }, () => takeTicket(folder)));
  expect(new Set(tickets.map((ticket) => ticket.ahead())).size).toBe(12);
  for (const ticket of tickets) ticket[Symbol.dispose]();
});
