import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { resolveSettings } from '#shared/settings.ts';
import { loadPack } from '../settings/packs.ts';
import { readLedger } from './ledger-reader.ts';
import { Ledger } from './ledger.ts';
import { campaignFiles } from './paths.ts';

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
