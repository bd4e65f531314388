import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { gatesOf, packSchema, writtenPackSchema } from '#shared/schemas/pack.ts';
import { installed } from '../platform/installation.ts';
import { loadPack, loadProjectPack, packText } from './gate-packs.ts';

let repo, folder;
beforeEach(() => {
  repo = mkdtempSync(join(tmpdir(), 'belay-test-'));
  mkdirSync((folder = join(repo, '.belay', 'packs')), { recursive: true });
});
afterEach(() => rmSync(repo, { recursive: true }));

const gate = (name, more = {}) => ({ name, kind: 'mechanical', owner: 'director', procedure: 'Run it.', ...more });
const phase = (name, ...gates) => ({ name, gates });
const load = (text, mode = 'autodev') => {
  writeFileSync(join(folder, `${mode}.toml`), text);
  return loadProjectPack(mode, repo);
};
const phases = (...list) => stringify({ phases: list });
const order = (pack) => pack.phases.map(({ gates }) => gates.map(({ name }) => name).join(' '));

test('no file, an empty one, a copy of the pack and a pack without its gates all change nothing', () => {
  const builtIn = loadPack('autodev');
  expect(loadProjectPack('autodev', repo)).toEqual(builtIn);
  for (const text of ['', packText('gates', 'autodev.toml'), phases(phase('implement'), { name: 'integrate' })])
    expect(load(text)).toEqual(builtIn);
});

test('every added gate joins a phase that the mode passes, and comes before the merge', () => {
  const names = ['preflight', 'Decompose', 'design', 'implement', 'audit', 'integrate', 'release'];
  const text = phases(...names.map((name) => phase(name, gate(`in-${name}`))));
  const pack = load(text);
  expect(order(pack)).toEqual([
    'baseline plan-approval in-preflight in-Decompose in-design',
    'red green mutants tasks-accounted in-implement in-audit',
    'clean-checkout in-integrate in-release merge',
  ]);
  expect(packSchema.parse(pack)).toEqual(pack);
  expect(load(`\uFEFF# Ours\n\n${text}`.replaceAll('\n', '\r\n'))).toEqual(pack);
});

test.each([
  ['[[phases]\n', 'line 1 is not valid TOML'],
  [stringify({ gates: [gate('a')] }), 'unknown key gates. A gate belongs to a phase'],
  [phases(phase('x', gate('a', { kind: 'magic' }))), 'phases[0].gates[0].kind'],
  [phases(phase('x', gate('a', { comand: 'true' }))), 'unknown key phases[0].gates[0].comand'],
  [phases(phase('x', gate('a', { command: ' ' }))), 'phases[0].gates[0].command'],
  [phases(phase('x', gate('a', { added_in: 'x' }))), 'unknown key phases[0].gates[0].added_in'],
  [phases(phase('x', gate('a')), phase('y', gate('A'))), 'phases[1].gates[0].name: two gates'],
  [phases(phase('implement', gate('green', { command: 'true' }))), 'phases[0].gates[0].command: "green" is a built-in'],
  [phases(phase('integrate', gate('merge'))), 'phases[0].gates[0].kind: "merge" is a built-in'],
  [phases(phase('integrate', gate('Red'))), 'phases[0].gates[0].name: "red" is a built-in'],
  [phases(phase('x', gate('merge-result'))), 'phases[0].gates[0].name: "merge-result" is reserved'],
  [phases(phase('x', gate('constructor'))), 'phases[0].gates[0].name: "constructor" is reserved'],
  [phases(phase('x', gate('a', { kind: 'human', command: 'true' }))), 'phases[0].gates[0].command: a gate with'],
  [phases(phase('x', ...Array.from({ length: 101 }, (_, n) => gate(`g${n}`)))), 'phases: the limit is 100'],
])('a broken pack is refused with its file and key: %#', (text, words) => {
  expect(() => load(text)).toThrow(`${join(folder, 'autodev.toml')}: ${words}`);
});

test('a pack that would never be read is refused', () => {
  writeFileSync(join(folder, 'README.md'), 'Our gates.');
  expect(loadProjectPack('autodev', repo)).toEqual(loadPack('autodev'));
  symlinkSync('nowhere', join(folder, 'autodev.toml'));
  expect(() => loadProjectPack('autodev', repo)).toThrow('broken link');
  writeFileSync(join(folder, 'auto-dev.toml'), '');
  expect(() => loadProjectPack('autodev', repo)).toThrow('auto-dev.toml is not the pack of any mode');
});

const samples = installed('..', 'shared', 'protocol-samples');

test.skipIf(!existsSync(samples)).each([
  ['autodev', 'autodev', 3, 5],
  ['develop', 'autodev', 3, 6],
  ['autoresearch', 'autoresearch', 5, 8],
  ['research', 'autoresearch', 5, 9],
])('the sample pack %s parses, and all its gates are added', (name, mode, phaseCount, gateCount) => {
  const text = readFileSync(join(samples, `pack--${name}.toml`), 'utf8');
  expect(writtenPackSchema.parse(parse(text)).phases).toHaveLength(phaseCount);
  const gates = gatesOf(load(text, mode));
  expect(gates.filter(({ added_in }) => added_in)).toHaveLength(gateCount);
  expect(gates.filter(({ added_in }) => !added_in)).toEqual(gatesOf(loadPack(mode)));
});
