import fc from 'fast-check';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resolveSettings } from '#shared/schemas/settings.ts';
import { loadPack } from '../protocol/gate-packs.ts';
import { campaignFiles } from './campaign-files.ts';
import { readState, readSummary } from './campaigns.ts';
import { foldLedgerFile, readLedger } from './ledger-reader.ts';
import { Ledger } from './ledger.ts';

const started = {
  type: 'started',
  id: 'maths-1',
  mode: 'autodev',
  name: 'maths',
  repo: '/repo',
  branch: 'autodev/maths',
  base: 'trunk',
  base_commit: 'a',
  workspace: '/repo.belay/w1',
  tree: 'b',
  agent: { name: 'scripted', model: null, payer: 'nobody' },
  settings: resolveSettings(),
  pack: loadPack('autodev'),
} as const;

/** A closed ledger of two rows, followed by `more`. */
async function ledgerWith(more: string | Buffer = '') {
  const files = campaignFiles(mkdtempSync(join(tmpdir(), 'belay-test-')));
  onTestFinished(() => rmSync(files.folder, { recursive: true }));
  using _ledger = await Ledger.create(files, [started, { type: 'hint', text: 'é' }]);
  appendFileSync(files.ledger, more);
  return files;
}
const row = (fields: object) => `${JSON.stringify({ v: 1, seq: 3, at: '2026-01-01T00:00:00Z', ...fields })}\n`;
const outline = (path: string, offset = 0) => readLedger(path, offset).rows.map(({ seq, type }) => `${seq} ${type}`);

test('reopening gives the state that the writer had, and there is one writer at a time', async () => {
  const files = await ledgerWith();
  const first = await Ledger.open(files);
  first.append({ type: 'host_blocked', host: 'example.com' });
  expect(await Ledger.open(files, 0)).toBeNull();
  first[Symbol.dispose]();
  using second = await Ledger.open(files);
  expect(second.state).toEqual(first.state);
});

test('a torn last row is skipped by readers, and replaced by the next row', async () => {
  const files = await ledgerWith(Buffer.from('{"v":1,"seq":3,"text":"é').subarray(0, -1));
  const { bytes } = readLedger(files.ledger);
  expect(outline(files.ledger)).toEqual(['1 started', '2 hint']);
  using ledger = await Ledger.open(files);
  ledger.append({ type: 'hint', text: 'next' });
  expect(outline(files.ledger, bytes)).toEqual(['3 hint']);
});

test.for(['{"v":1,"se\n', row({ type: 'hint', text: 7 })])('the damaged row %j is named, and kept', async (damage) => {
  const files = await ledgerWith(damage + row({ seq: 4, type: 'hint', text: 'after' }));
  const before = readFileSync(files.ledger);
  await expect(Ledger.open(files)).rejects.toThrow('line 3 is damaged');
  expect(readFileSync(files.ledger)).toEqual(before);
});

test('a row of an unknown type is skipped, and keeps its place and number', async () => {
  const files = await ledgerWith(row({ type: 'constructor' }));
  using ledger = await Ledger.open(files);
  ledger.append({ type: 'hint', text: 'next' });
  expect(outline(files.ledger)).toEqual(['1 started', '2 hint', '4 hint']);
  expect(readFileSync(files.ledger, 'utf8')).toContain('"constructor"');
});

test('a newer version can be read but not written', async () => {
  const files = await ledgerWith(row({ v: 2, type: 'hint', text: ['another shape'] }));
  expect(outline(files.ledger)).toEqual(['1 started', '2 hint']);
  await expect(Ledger.open(files)).rejects.toThrow('newer Belay');
});

test('a ledger that an editor saved with a byte-order mark and CRLF reads the same', async () => {
  const files = await ledgerWith();
  const clean = readLedger(files.ledger).rows;
  writeFileSync(files.ledger, `\uFEFF${readFileSync(files.ledger, 'utf8').replaceAll('\n', '\r\n\r\n')}`);
  expect(readLedger(files.ledger).rows).toEqual(clean);
});

test.for(['', row({ type: 'hint', text: 'first' })])('a ledger of only %j is no campaign', async (text) => {
  const files = await ledgerWith();
  writeFileSync(files.ledger, text);
  await expect(Ledger.open(files)).rejects.toThrow('line 1 is not the start');
});

test.for(['', 'null', '{"stamp":', '{"stamp":"1:9:9","campaign":{}}'])('a cache of %j is made again', async (text) => {
  const files = await ledgerWith();
  const summary = readSummary(files);
  writeFileSync(files.state, text);
  expect(readSummary(files)).toEqual(summary);
});

test('a reader folds a ledger again only once it has grown', async () => {
  const files = await ledgerWith();
  using ledger = await Ledger.open(files);
  const first = readState(files);
  expect(readState(files)).toBe(first);
  ledger.append({ type: 'hint', text: 'next' });
  expect([first.hints.length, readState(files).hints.length]).toEqual([1, 2]);
});

describe('for any rows', () => {
  const seeded = { seed: 20_260_101, numRuns: 150 };
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom('\n', '\r', '\u2028', '"', '\\'), fc.string({ unit: 'binary' })),
  });
  const entry = fc.oneof(
    text.map((it) => ({ type: 'hint', text: it })),
    text.map((host) => ({ type: 'host_blocked', host })),
    fc.jsonValue({ maxDepth: 2 }).map((body) => ({ type: 'from_the_future', body })),
  );
  const entries = fc.array(entry, { minLength: 1, maxLength: 12 });

  /** A ledger, and a way to replace all but its two opening rows. */
  async function rewritable() {
    const files = await ledgerWith();
    const opening = readFileSync(files.ledger);
    const write = (...parts: (string | Buffer)[]) =>
      writeFileSync(files.ledger, Buffer.concat([opening, ...parts.map((it) => Buffer.from(it))]));
    return { files, write, offset: opening.length };
  }
  const linesOf = (all: object[]) => all.map((fields, index) => row({ ...fields, seq: index + 3 }));
  const known = (lines: string[]) => lines.map((it) => JSON.parse(it)).filter(({ type }) => type !== 'from_the_future');

  test('cut at any byte, exactly the whole rows are read, and writing goes on from them', async () => {
    const { files, write, offset } = await rewritable();
    const property = fc.asyncProperty(entries, fc.nat(), async (all, at) => {
      const lines = linesOf(all);
      const bytes = Buffer.from(lines.join(''));
      const kept = bytes.subarray(0, at % (bytes.length + 1));
      const whole = lines.slice(0, kept.filter((byte) => byte === 0x0a).length);
      write(kept);
      expect(readLedger(files.ledger, offset).rows).toEqual(known(whole));
      using ledger = await Ledger.open(files);
      ledger.append({ type: 'hint', text: 'next' });
      expect(readLedger(files.ledger, offset).rows).toMatchObject([...known(whole), { seq: whole.length + 3 }]);
      expect(foldLedgerFile(files.ledger).state).toEqual(ledger.state);
    });
    await fc.assert(property, seeded);
  });

  test('a reader that follows the file as it grows, by any steps, sees each row once', async () => {
    const { files, write, offset: start } = await rewritable();
    const property = fc.property(entries, fc.array(fc.nat(200), { maxLength: 20 }), (all, steps) => {
      const bytes = Buffer.from(linesOf(all).join(''));
      const seen = [];
      let [offset, size] = [start, 0];
      for (const step of [...steps, bytes.length]) {
        write(bytes.subarray(0, (size += step)));
        const page = readLedger(files.ledger, offset);
        seen.push(...page.rows);
        offset = page.bytes;
      }
      expect(seen).toEqual(known(linesOf(all)));
    });
    fc.assert(property, seeded);
  });

  test('a line that is cut short, zeroed or not a row is refused by its number, wherever reading began', async () => {
    const { files, write, offset } = await rewritable();
    const damage = fc.oneof(
      fc.nat().map((at) => (line: string) => line.slice(0, 1 + (at % (line.length - 2)))),
      fc.constant((line: string) => '\0'.repeat(line.length)),
      fc.json({ maxDepth: 2 }).map((json) => () => json),
    );
    const property = fc.property(entries, fc.nat(), damage, fc.constantFrom(0, offset), (all, at, spoil, from) => {
      const lines = linesOf(all);
      const index = at % lines.length;
      write(...lines.with(index, `${spoil(lines[index])}\n`));
      expect(() => readLedger(files.ledger, from)).toThrow(`line ${index + 3} is damaged`);
    });
    fc.assert(property, seeded);
  });

  test('with any byte changed, a ledger either folds or is refused as damaged', async () => {
    const { files, write } = await rewritable();
    const property = fc.property(entries, fc.nat(), fc.nat(255), (all, at, byte) => {
      write(...linesOf(all));
      const bytes = readFileSync(files.ledger);
      writeFileSync(files.ledger, bytes.with(at % bytes.length, byte));
      let outcome: string;
      try {
        outcome = foldLedgerFile(files.ledger).state.status;
      } catch (error) {
        outcome = error.code;
      }
      expect(['running', 'bad_ledger']).toContain(outcome);
    });
    fc.assert(property, { ...seeded, numRuns: 500 });
  });
});
