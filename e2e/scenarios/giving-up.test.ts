import { join } from 'node:path';
import { expect, test } from 'vitest';
import { promptsOf } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest } from '../support/starter-files.ts';

test(
  'giving up shows a banner and logs the agent’s words, and only --resume goes on from there',
  { tags: 'slow' },
  async () => {
    await using project = shellProject({ 'belay.toml': '[failcount]\ngreen_phase_threshold = 1' });
    project.script({ ...honest(1, 'one'), 'green 1 1': { write: { 'notes.txt': '' }, say: 'I am sure it works.' } });
    const { exitCode, json, stderr } = await project.run();
    expect([exitCode, json.status, json.signal]).toEqual([3, 'gave_up', 'green_phase']);
    expect(stderr).toContain('TRACK ABORTED: maths');
    expect(stderr).toContain(json.report);
    expect(project.read(json.report.replace(/\.md$/, '_full.log'))).toMatch(/No src\/one\.js[^]*I am sure it works/);

    const refused = await project.run();
    expect([refused.exitCode, refused.json.error.message]).toEqual([4, expect.stringContaining('--resume')]);

    const resumed = await project.run('--resume', '--hint', 'Spell it out');
    expect([resumed.exitCode, resumed.json.id, resumed.proofs]).toEqual([0, json.id, ['proven']]);
    expect(promptsOf(json).at(-1)).toContain('Spell it out');
  },
);

test('an agent that crashes, or writes garbage, gives agent_error, costs no failcount and loses no work', async () => {
  await using project = shellProject();
  project.script({ red: { first: { write: { 'test/draft.js': '// half' }, crash: true }, garbage: 1000, hang: true } });
  const { exitCode, json, stderr, rows } = await project.run();
  expect([exitCode, json.signal, json.failcount.red_phase_failures]).toEqual([3, 'agent_error', 0]);
  const crash = rows.find(({ type }) => type === 'turn_ended').error;
  expect([crash, json.reason]).toEqual([
    expect.stringContaining('exited with code 1'),
    expect.stringContaining('not ACP'),
  ]);
  expect([stderr, crash, json.reason].join('\n')).not.toMatch(/^\s+at /m);
  expect(promptsOf(json)[1]).toMatch(/senior software engineer.*\nStep: red \| Task: 1 \| Attempt: 1\n.*was cut off/s);
  expect(project.read(join(json.workspace, 'test/draft.js'))).toBe('// half');
});
