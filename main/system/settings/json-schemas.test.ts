import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { installed } from '../platform/installation.ts';
import { jsonSchemas } from './json-schemas.ts';

const stored = (name: string) => JSON.parse(readFileSync(installed('schemas', name), 'utf8'));

test('the files in schemas/ are up to date', () => {
  const onDisk = readdirSync(installed('schemas')).map((name) => [name, stored(name)]);
  const fresh = Object.entries(jsonSchemas()).map(([name, text]) => [name, JSON.parse(text)]);
  expect(Object.fromEntries(onDisk), 'Run `npm run schemas`').toEqual(Object.fromEntries(fresh));
});

test.for([
  ['belay', 'test = "npm test"\n[failcount]\nno_progress_minutes = 0.5', true],
  ['belay', '', true],
  ['belay', 'devices = ["/dev/dri"]', false],
  ['belay', '[limits]\nhours = 0', false],
  ['config', '[projects."~/a"]\ndevices = ["/dev/dri"]\ntest = "make"', true],
  ['config', '[agents.mine]\nread = ["/opt"]', false],
  ['pack', readFileSync(installed('packs', 'gates', 'autodev.toml'), 'utf8'), true],
  ['pack', '[[phases]]\nname = "a"\n[[phases.gates]]\nname = "b"\nkind = "magic"', false],
] as const)('the schema for %s judges example %#', ([name, toml, valid]) => {
  expect(z.fromJSONSchema(stored(`${name}.schema.json`)).safeParse(parse(toml)).success).toBe(valid);
});
