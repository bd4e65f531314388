import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, sourceFor, testFor } from '../support/starter-files.ts';

const once = '[failcount]\nred_phase_threshold = 1\ngreen_phase_threshold = 1\n';
const failuresOf = (rows) => rows.flatMap((row) => (row.type === 'step_failed' ? row.reason : []));

test('a nested repository fails red, and so does a test that hangs', { tags: 'slow' }, async () => {
  await using project = new Project({
    'belay.toml':
      'test = "test ! -e test/hang.js || sleep 600"\n[failcount]\nred_phase_threshold = 2\n[limits]\ncommand_minutes = 0.025',
  });
  project.script({
    'red 1 1': { sh: 'git init -q vendor/lib', write: { 'test/one.test.js': testFor('one') } },
    'red 1 2': { sh: 'rm -rf vendor', write: { 'test/hang.js': '' } },
  });
  const { json, rows } = await project.run();
  expect(json.signal).toBe('red_phase');
  expect(failuresOf(rows)).toEqual([expect.stringContaining('vendor/lib/'), expect.stringContaining('time limit')]);
});

test('Node’s runner passes a file that exits early, and green does not', async () => {
  await using project = new Project({ 'belay.toml': once });
  project.script({
    ...honest(1, 'one'),
    'green 1': {
      write: { 'src/one.js': 'process.exit(0); export const value = 0;' },
    },
  });
  const { json, rows, proofs } = await project.run();
  expect([json.signal, proofs]).toEqual(['green_phase', [null]]);
  expect(failuresOf(rows)[0]).toContain('test/one.test.js ends before its tests have run');
});

test('a leftover process that swaps the source during a gate wins nothing', async () => {
  const waitForSwap = 'touch .gate; for i in $(seq 20); do grep -q one src/one.js && break; sleep 0.1; done; rm .gate';
  await using project = new Project({
    '.gitignore': '.gate',
    'belay.toml': `test = 'if [ -e src/one.js ]; then ${waitForSwap}; fi; test ! -e test/one.test.js || grep -q one src/one.js'\n${once}`,
  });
  const background = `until [ -e .gate ]; do sleep 0.02; done; echo 'export const value = "one"' > src/one.js`;
  project.script({ ...honest(1, 'one'), 'green 1': { write: { 'src/one.js': sourceFor('wrong') }, background } });
  expect((await project.run()).json.signal).toBe('green_phase');
});
