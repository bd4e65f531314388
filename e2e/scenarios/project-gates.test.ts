import { existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { compileRowSchema } from '#main/services/packs/ledger-rows.ts';
import { installed } from '#main/system/platform/installation.ts';
import { Project, promptsOf, readLines } from '../support/project.ts';
import { packOf, packPath } from '../support/protocol.ts';
import { writeProgram } from '../support/repositories.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest } from '../support/starter-files.ts';

const receipts = ({ ledger }) => readLines(ledger).filter(({ type }) => type === 'receipt');

test(
  'a project’s gates run in order, wait for a person, get receipts, and outlive any edit to the pack',
  { tags: 'slow' },
  async () => {
    await using project = shellProject();
    const pack = packOf({
      decompose: { before: 'test ! -e src/one.js' },
      implement: { after: 'test -e src/one.js' },
      release: { 'sign-off': null, last: 'echo the last gate ran' },
    });
    project.write({ [packPath]: pack });
    const turns = honest(1, 'one');
    turns['green 1'].write[packPath] = packOf({ integrate: { planted: 'false' } });
    project.script(turns);

    const waiting = await project.run();
    expect([waiting.exitCode, waiting.json.reason]).toEqual([5, 'See to sign-off.']);
    expect(promptsOf(waiting.json)[0]).toContain('gate "after", `test -e src/one.js`');
    const early = await project.belay('merge', 'maths', '--through', '1');
    expect([early.exitCode, early.json.error.message]).toEqual([4, expect.stringContaining('gate sign-off')]);

    project.write({ [packPath]: 'broken since' });
    rmSync(`${project.repo}.belay`, { recursive: true });
    const { exitCode, json } = await project.belay('approve', 'maths');
    expect([exitCode, json.status]).toEqual([0, 'ready']);
    const passed = receipts(json).filter(({ verdict }) => verdict === 'pass');
    expect(passed.map(({ gate }) => gate).join(' ')).toBe(
      'baseline before red green tasks-accounted after clean-checkout sign-off last',
    );
    expect(passed.slice(-2)).toMatchObject([
      { command: null, reason: 'A person approved it.' },
      { command: 'echo the last gate ran', exit_code: 0, output_sha256: expect.any(String) },
    ]);
    const isRow = compileRowSchema(installed('packs'));
    expect(readLines(json.ledger).filter((row) => !isRow(row))).toEqual([]);

    project.commit({ [packPath]: null, 'news.txt': 'The base has moved.' });
    expect((await project.belay('merge', 'maths')).json.status).toBe('merged');
    const log = project.read(`${json.ledger}/../output/${receipts(json).at(-1).output}`);
    expect(log).toContain('the last gate ran\n[exit code 0]');
  },
);

test('a gate sees setup’s files and none that the agent hid, and its failure keeps the work from merging', async () => {
  await using project = shellProject({
    '.gitignore': '*.local\n',
    'belay.toml': 'setup = "touch setup.local"\n',
    [packPath]: packOf({ implement: { 'set-up': 'test -e setup.local', licence: 'test -e licence.local' } }),
  });
  const turns = honest(1, 'one');
  turns['green 1'].write['licence.local'] = 'Not on the branch.';
  project.script(turns);
  const { exitCode, json } = await project.run();
  expect([exitCode, json.signal]).toEqual([3, 'integration']);
  expect(receipts(json).slice(-2)).toMatchObject([
    { gate: 'set-up', verdict: 'pass' },
    { gate: 'licence', verdict: 'fail', exit_code: 1 },
  ]);
  const merge = await project.belay('merge', 'maths', '--through', '1');
  expect([merge.exitCode, merge.json.error.message]).toEqual([4, expect.stringContaining('Gate licence')]);
});

test('a broken pack is refused before any work, with its file and key', async () => {
  await using project = new Project({ [packPath]: packOf({ integrate: { a: 'true' } }).replace('mechanical', 'x') });
  const { exitCode, json } = await project.run();
  expect([exitCode, json.error.code]).toEqual([2, 'bad_pack']);
  expect(json.error.message).toContain(`${packPath}: phases[0].gates[0].kind`);
  expect([existsSync(`${project.repo}.belay`), (await project.belay('status')).json]).toEqual([false, []]);
});

test(
  'a tool that only a gate names is in the sandbox, for the campaign and for its merge',
  { tags: 'slow' },
  async () => {
    await using project = shellProject({ [packPath]: packOf({ implement: { style: 'own-linter' } }) });
    const bin = join(project.home, 'linter', 'bin');
    writeProgram(project, join(bin, 'own-linter'), '#!/bin/sh\n');
    project.env.PATH = `${bin}${delimiter}${project.env.PATH}`;
    project.script(honest(1, 'one'));
    await project.run();
    project.commit({ 'news.txt': 'The base has moved.' });
    const { json } = await project.belay('merge', 'maths');
    expect([json.status, receipts(json).at(-1).gate]).toEqual(['merged', 'merge-result']);
  },
);
