import fc from 'fast-check';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { installed } from '#main/system/platform/installation.ts';
import type { Seed } from '#shared/schemas/handoff.ts';
import { parseSeed, readRenderedSeed, renderSeed } from './seeds.ts';

const issue: Seed = {
  kind: 'issue',
  title: 'Cache the parsed rates',
  motivation: 'Each call parses the file again.\n\n- 40% of the time\n- on <every> request',
  evidence: ['src/rates.js', 'bench/profile.txt'],
  suggested_repo: 'tabsplit',
  suggested_tier: 'chore',
};

const awkward = [
  '\n',
  '\r\n',
  '\n\n## Evidence\n\n- a\n',
  '- ',
  '# ',
  '"',
  '\\',
  '{{title}}',
  '$&',
  ' ',
  '\u2028',
  '\ud800',
  '\uFEFF',
  '\n\n## Suggested scope\n\n',
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: 'binary', maxLength: 4 }), fc.lorem()), {
    maxLength: 6,
  })
  .map((parts) => parts.join(''))
  .filter((it) => /\S/.test(it));
const evidence = fc.uniqueArray(text, { minLength: 1, maxLength: 3 });

test('any seed is read back from its rendering, field for field, also after an editor saved it', () => {
  const seeds = fc.oneof(
    fc
      .record({ title: text, motivation: text, evidence, suggested_repo: text })
      .map((it): Seed => ({ ...issue, ...it })),
    fc
      .record({ observation: text, evidence, suggested_experiment: text })
      .map((it): Seed => ({ kind: 'hypothesis', ...it })),
  );
  fc.assert(
    fc.property(seeds, (seed) => {
      const rendered = Buffer.from(renderSeed(seed)).toString();
      expect(readRenderedSeed(rendered)).toEqual(seed);
      expect(readRenderedSeed(`\uFEFF${rendered.replaceAll('\n', '\r\n')}\r\n`)).toEqual(seed);
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test('ordinary text is rendered as it was written', () => {
  expect(renderSeed(issue)).toContain(`# Cache the parsed rates\n\n## Motivation\n\n${issue.motivation}\n\n`);
});

test.each([
  [{ ...issue, title: undefined }, '/title is missing. Add it. (issue.schema.json#/required)'],
  [{ ...issue, title: ' ' }, 'issue.schema.json#/properties/title/pattern'],
  [{ ...issue, owner: 'me' }, '/owner is not allowed'],
  [{ ...issue, suggested_tier: 'epic' }, '/suggested_tier must be one of: chore, standard, PRD'],
  [{ ...issue, evidence: [] }, '#/properties/evidence/minItems'],
  [[issue], '/kind must be "issue" or "hypothesis"'],
  [null, '/kind must be'],
])('a refusal names the schema path: %#', (json, message) => {
  expect(() => parseSeed(json)).toThrow(message);
});

test('the schemas and templates of another packs folder are the ones used', () => {
  const packs = mkdtempSync(join(tmpdir(), 'packs-'));
  onTestFinished(() => rmSync(packs, { recursive: true }));
  cpSync(installed('packs'), packs, { recursive: true });
  const edit = (name: string, from: string, to: string) => {
    const path = join(packs, 'handoffs', name);
    writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
  };
  edit('issue.md', '## Motivation', '## Why (in short)');
  expect(renderSeed(issue, packs)).toContain('## Why (in short)');
  expect(readRenderedSeed(renderSeed(issue, packs), packs)).toEqual(issue);
  expect(() => readRenderedSeed(renderSeed(issue), packs)).toThrow('does not follow');
  edit('issue.schema.json', '"chore", ', '');
  expect(() => parseSeed(issue, packs)).toThrow('must be one of: standard, PRD');
  edit('issue.schema.json', '{', '');
  expect(() => parseSeed(issue, packs)).toThrow('issue.schema.json cannot be used');
});
