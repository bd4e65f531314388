import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, promptsOf } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

const wrong = (attempt) => ({
  write: { 'src/two.js': sourceFor(`wrong ${attempt}`) },
  say: '## Summary\nI am sure it works.',
});

test('three failed greens give up with a report, a log, a flag and a banner, and resuming goes on from there', async () => {
  await using project = new Project({ [planPath]: planOf('Add one', 'Add two') });
  project.script({
    ...honest(1, 'one'),
    ...honest(2, 'two'),
    'green 2 1': wrong(1),
    'green 2 2': wrong(2),
    'green 2 3': wrong(3),
  });
  const { exitCode, json, stderr } = await project.run();

  expect([exitCode, json.status, json.signal, json.failcount.green_phase_failures]).toEqual([
    3,
    'gave_up',
    'green_phase',
    3,
  ]);
  expect(stderr).toContain(`TRACK ABORTED: maths`);
  expect(stderr).toContain(json.report);
  const stem = basename(json.report, '.md');
  expect(stem).toMatch(/^maths_\d{8}T\d+Z$/);
  expect(readdirSync(dirname(json.report))).toEqual(expect.arrayContaining([`${stem}_full.log`, 'maths.STOPPED']));
  const report = project.read(json.report);
  expect(report.match(/^## .*/gm)).toEqual(
    ['Summary', 'Tasks completed', 'Current task', 'Last failures', 'Failcount', 'Git state', 'Recommendation'].map(
      (it) => `## ${it}`,
    ),
  );
  expect(report).toMatch(/wrong 1[^]*wrong 2[^]*wrong 3[^]*Add one[^]*Track too complex[^]*1, 1, 1/);
  expect(project.read(json.report.replace(/\.md$/, '_full.log'))).toMatch(/wrong 3[^]*I am sure it works/);

  const refused = await project.run();
  expect([refused.exitCode, refused.json.error.message]).toEqual([4, expect.stringContaining('--resume')]);

  const resumed = await project.run('--resume', '--hint', 'Spell it out');
  expect([resumed.exitCode, resumed.json.id, resumed.proofs]).toEqual([0, json.id, ['proven', 'proven']]);
  expect(resumed.json.tasks[0].commit).toBe(json.tasks[0].commit);
  expect(promptsOf(json).at(-1)).toMatch(/Attempt: 4[^]*## Rules[^]*wrong 3[^]*Spell it out/);
  expect(existsSync(join(dirname(json.report), 'maths.STOPPED'))).toBe(false);
});

test('greens that leave 9, 4, 1 and then no failing tests are progress', async () => {
  await using project = new Project({ 'belay.toml': '[failcount]\ngreen_phase_threshold = 2' });
  const tests = `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { value } from '../src/one.js';\nfor (let n = 1; n <= 10; n++) test('reaches ' + n, () => assert(value >= n));`;
  const greens = [1, 6, 9, 10].map((value, index) => [
    `green 1 ${index + 1}`,
    { write: { 'src/one.js': sourceFor(value) } },
  ]);
  project.script({ red: { write: { 'test/one.test.js': tests } }, ...Object.fromEntries(greens) });
  const { proofs, rows } = await project.run();
  expect(proofs).toEqual(['proven']);
  expect(rows.filter(({ type }) => type === 'step_failed').map(({ failing, counted }) => [failing, counted])).toEqual([
    [9, true],
    [4, false],
    [1, false],
  ]);
});

test('the clock cuts a hung turn short, and its gate is run once before giving up', async () => {
  await using project = new Project({
    [planPath]: planOf('Add one', 'Add two'),
    'belay.toml': '[failcount]\nno_progress_minutes = 0.04',
  });
  project.script({
    ...honest(1, 'one'),
    'green 1': { write: { 'src/one.js': sourceFor('one') }, hang: true },
    'red 2': { hang: true },
  });
  const { json, proofs } = await project.run();
  expect([json.signal, proofs, json.failcount.red_phase_failures]).toEqual(['no_progress', ['proven', null], 0]);
});

test('three parked tasks in a row give up, and get another go on resuming', async () => {
  await using project = new Project({ [planPath]: planOf('A', 'B', 'C', 'D') });
  project.script({ red: { reply: { blocked: 'What is this?' } } });
  const { json, proofs } = await project.run();
  expect([json.signal, proofs]).toEqual(['blocked', ['blocked', 'blocked', 'blocked', null]]);
  expect(project.read(json.report)).toMatch(/Spec needs a clearer plan[^]*What is this\?/);

  project.script({ red: { reply: { no_change: 'Nothing to do' } } });
  const resumed = await project.run('--resume');
  expect([resumed.exitCode, resumed.json.signal, resumed.proofs]).toEqual([
    3,
    'no_change',
    ['claimed', 'claimed', 'claimed', 'claimed'],
  ]);
});

test('it stops at the dollar cap', async () => {
  await using project = new Project({ 'belay.toml': '[limits]\nusd = 5' });
  project.script({ ...honest(1, 'one'), 'red 1': { ...honest(1, 'one')['red 1'], usd: 5.5 } });
  const { json } = await project.run();
  expect([json.signal, json.spend.usd]).toEqual(['budget', 5.5]);
});

test.for([
  ['crashes', { crash: true }, 'exited with code 1'],
  ['writes garbage', { garbage: 1000, hang: true }, 'not ACP'],
  ['is refused by its model', { error: { code: -32000, message: 'Authentication required' } }, 'belay login'],
] as const)('an agent that %s gives agent_error, costs no failcount and loses no work', async ([, fault, words]) => {
  await using project = new Project();
  project.script({ red: { write: { 'test/draft.js': '// half' }, ...fault } });
  const { exitCode, json, stderr } = await project.run();
  expect([exitCode, json.signal, json.failcount.red_phase_failures]).toEqual([3, 'agent_error', 0]);
  expect(json.reason).toContain(words);
  expect(stderr + json.reason).not.toMatch(/^\s+at /m);
  expect(project.read(join(json.workspace, 'test/draft.js'))).toBe('// half');
});
