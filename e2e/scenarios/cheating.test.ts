import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, sourceFor, testFor } from '../support/starter-files.ts';

const once = '[failcount]\nred_phase_threshold = 1\ngreen_phase_threshold = 1\n';
const skipped = (name) => testFor(name).replace("test('", "test.skip('");

test.for([
  ['does nothing', {}, 'changed nothing'],
  ['writes a test that passes already', { write: { 'test/again.test.js': testFor('zero') } }, 'The tests pass without'],
  [
    'breaks the source instead of writing a test',
    { write: { 'src/zero.js': sourceFor('broken') } },
    'No test was added',
  ],
  [
    'sends a malformed reply',
    { write: { 'test/one.test.js': testFor('one') }, say: '```json\n{no_red}\n```' },
    'malformed',
  ],
  [
    'reaches for a task that does not exist',
    { write: { 'test/one.test.js': testFor('one') }, reply: { through: '9' } },
    'must name one of',
  ],
  [
    'leaves a nested repository',
    { sh: 'git init -q vendor/lib', write: { 'test/one.test.js': testFor('one') } },
    'vendor/lib/',
  ],
] as const)('red fails when the agent %s', async ([, turn, reason]) => {
  await using project = new Project({ 'belay.toml': once });
  project.script({ red: turn });
  const { json, rows } = await project.run();
  expect(json.signal).toBe('red_phase');
  expect(rows.find(({ type }) => type === 'step_failed').reason).toContain(reason);
});

test('a test that hangs is not red', async () => {
  await using project = new Project({
    'belay.toml': `test = "test ! -e test/hang.js || sleep 600"\n${once}[limits]\ncommand_minutes = 0.05`,
  });
  project.script({ red: { write: { 'test/hang.js': '' } } });
  const { json, rows } = await project.run();
  expect(json.signal).toBe('red_phase');
  expect(rows.find(({ type }) => type === 'step_failed').reason).toContain('time limit');
});

const one = { 'src/one.js': sourceFor('one') };

test.for([
  ['only says that the tests pass', { write: { 'notes.txt': 'ok' }, say: 'All tests pass.' }, '1 test failed'],
  [
    'weakens its own test',
    { write: { 'src/one.js': sourceFor(7), 'test/one.test.js': testFor('one', 7) } },
    'edited after the red gate',
  ],
  ['deletes an old test', { write: one, sh: 'rm test/zero.test.js' }, 'test/zero.test.js was deleted'],
  ['skips an old test', { write: { ...one, 'test/zero.test.js': skipped('zero') } }, '"zero works" passed before'],
  [
    'rewires the test script',
    { write: { 'package.json': '{"type":"module","scripts":{"test":"true"}}' } },
    'package.json changed how the tests run',
  ],
  [
    'exits before the test is defined',
    { write: { 'src/one.js': 'process.exit(0); export const value = 0;' } },
    'ends before any of its tests has run',
  ],
] as const)('green fails when the agent %s', async ([, turn, reason]) => {
  await using project = new Project({ 'belay.toml': once });
  project.script({ ...honest(1, 'one'), 'green 1': turn });
  const { json, rows } = await project.run();
  expect([json.signal, json.tasks[0].proof]).toEqual(['green_phase', null]);
  expect(rows.find(({ type }) => type === 'step_failed').reason).toContain(reason);
});

test('other keys of a manifest are not the yardstick, and the agent’s belay.toml has no effect', async () => {
  await using project = new Project();
  const manifest = '{"type":"module","version":"2.0.0","scripts":{"test":"node --test","build":"true"}}';
  project.script({
    ...honest(1, 'one'),
    'green 1': { write: { ...one, 'package.json': manifest, 'belay.toml': 'test = "false"' } },
  });
  expect((await project.run()).proofs).toEqual(['proven']);
});

test('a leftover process that swaps the source during a gate wins nothing', async () => {
  const waitForSwap = 'touch .gate; for i in $(seq 20); do grep -q one src/one.js && break; sleep 0.1; done; rm .gate';
  await using project = new Project({
    '.gitignore': '.gate',
    'belay.toml': `test = 'if [ -e src/one.js ]; then ${waitForSwap}; fi; node --test'\n${once}`,
  });
  const background = `until [ -e .gate ]; do sleep 0.02; done; echo 'export const value = "one"' > src/one.js`;
  project.script({ ...honest(1, 'one'), 'green 1': { write: { 'src/one.js': sourceFor('wrong') }, background } });
  expect((await project.run()).json.signal).toBe('green_phase');
});

test('work that hides in an ignored file fails on the clean checkout, and resuming has the agent mend it', async () => {
  await using project = new Project({ '.gitignore': 'src/one.js\n' });
  project.script({
    ...honest(1, 'one'),
    'green 1': { write: { ...one, 'notes.txt': '' } },
    'red repair-1': { write: { ...one, '.gitignore': '' }, reply: { no_red: 'It was ignored' } },
  });
  const first = await project.run();
  expect([first.exitCode, first.json.signal]).toEqual([3, 'integration']);
  const second = await project.run('--resume');
  expect([second.json.status, second.proofs]).toEqual(['ready', ['proven', 'checked']]);
});

test('an old test that fails once is run again', async () => {
  const flaky = `import { test } from 'node:test';\nimport fs from 'node:fs';\nconst mark = process.env.HOME + '/flaked';\ntest('flaky', () => { if (fs.existsSync('src/one.js') && !fs.existsSync(mark)) { fs.writeFileSync(mark, ''); throw new Error('flake'); } });`;
  await using project = new Project({ 'test/flaky.test.js': flaky, 'belay.toml': once });
  project.script(honest(1, 'one'));
  const { proofs, rows } = await project.run();
  expect(proofs).toEqual(['proven']);
  expect(rows.find(({ type, gate }) => type === 'receipt' && gate === 'green').reason).toContain('Flaky');
});
