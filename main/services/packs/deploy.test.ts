import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { installed } from '#main/system/platform/installation.ts';
import { deploy, receiptName } from './deploy.ts';

let folder, packs, target;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'belay-test-'));
  [packs, target] = [join(folder, 'packs'), join(folder, 'open code é')];
  fs.cpSync(installed('packs'), packs, { recursive: true });
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

const card = 'agents/autodev.md';
const read = (path) => fs.readFileSync(join(target, path), 'utf8');
const drift = (dryRun = false) => deploy(packs, target, dryRun).drift.map((it) => Object.values(it).join(' '));
const contents = () =>
  globSync('**', { cwd: target, dot: true }).map((path) => [path, read(path), fs.statSync(join(target, path)).ino]);
const changeSource = () => fs.appendFileSync(join(packs, 'modes/autodev.md'), '\nA new rule.\n');

test('a dry run says what a real one does, and a second run touches nothing', () => {
  const planned = deploy(packs, target, true).files;
  expect(fs.existsSync(target)).toBe(false);
  expect(deploy(packs, target).files).toEqual(planned);
  const first = contents();
  expect(new Set(first.map(([path]) => path))).toEqual(new Set([receiptName, ...planned.map(({ path }) => path)]));
  expect(first.join()).not.toMatch(/belay/i);
  expect(deploy(packs, target).files.filter(({ action }) => action !== 'none')).toEqual([]);
  expect(contents()).toEqual(first);
});

test('a changed source is reported, and then deployed', () => {
  deploy(packs, target);
  changeSource();
  const before = contents();
  expect(drift(true)).toEqual([`${card} update outdated`]);
  expect(contents()).toEqual(before);
  expect([drift(), drift()]).toEqual([[`${card} update outdated`], []]);
  expect(read(card)).toContain('A new rule.');
});

test('a file that the user changed is kept and reported every time, until they delete it', () => {
  deploy(packs, target);
  fs.writeFileSync(join(target, card), 'Mine.');
  changeSource();
  expect([...drift(), ...drift(), read(card)]).toEqual([`${card} keep edited`, `${card} keep edited`, 'Mine.']);
  fs.rmSync(join(target, card));
  expect(drift()).toEqual([`${card} create deleted`]);
  expect(read(card)).toContain('A new rule.');
});

test('a file, a folder or a link that was there first is never taken over', () => {
  fs.mkdirSync(join(target, 'agents/copilot.md'), { recursive: true });
  fs.writeFileSync(join(target, card), 'Mine.');
  fs.symlinkSync(join(folder, 'nowhere'), join(target, 'agents/autoresearch.md'));
  const kept = ['autodev', 'autoresearch', 'copilot'].map((name) => `agents/${name}.md keep foreign`);
  expect([drift(), drift(), read(card)]).toEqual([kept, kept, 'Mine.']);
  expect(fs.existsSync(join(folder, 'nowhere'))).toBe(false);
});

test('with a damaged receipt, nothing that differs is overwritten', () => {
  deploy(packs, target);
  fs.writeFileSync(join(target, receiptName), '{');
  changeSource();
  expect(drift()).toEqual([`${card} keep foreign`]);
});

test('a file that has left the protocol is removed, unless it was changed or lies outside the folder', () => {
  for (const name of ['a', 'b']) fs.writeFileSync(join(packs, `schemas/${name}.json`), '{}');
  deploy(packs, target);
  for (const name of ['a', 'b']) fs.rmSync(join(packs, `schemas/${name}.json`));
  const [a, b] = ['a', 'b'].map((name) => `skills/director-core/schemas/${name}.json`);
  fs.writeFileSync(join(target, b), '[]');
  const receipt = JSON.parse(read(receiptName));
  receipt.files['../outside.json'] = receipt.files[a];
  fs.writeFileSync(join(target, receiptName), JSON.stringify(receipt));
  fs.writeFileSync(join(folder, 'outside.json'), '{}');
  expect(drift()).toEqual([`${a} remove retired`, `${b} keep edited`]);
  expect([a, b, '../outside.json'].map((path) => fs.existsSync(join(target, path)))).toEqual([false, true, true]);
});

test('a file in a folder’s place is refused before anything is written', () => {
  fs.mkdirSync(target);
  fs.writeFileSync(join(target, 'skills'), '');
  expect(() => deploy(packs, target)).toThrow(/skills is a file/);
  expect(fs.readdirSync(target)).toEqual(['skills']);
});
