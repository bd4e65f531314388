import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { sourceFor, testFor } from '../support/starter-files.ts';

const toolResults = (request) => request.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

test('the demo runs to a merge with no account', { tags: 'slow' }, async () => {
  await using project = new Project();
  const { exitCode, json, stderr } = await project.belay('demo');
  expect([exitCode, json.tasks.map(({ proof }) => proof)]).toEqual([0, ['proven', 'proven', 'checked', 'manual']]);
  expect(stderr).toContain('The model is a script');
  expect((await project.belay('merge', 'settle-up')).json.status).toBe('merged');
  expect((await execa('node', ['--test'], { cwd: json.repo })).stdout).toContain('pass 9');
});

test(
  'OpenCode works under our card and our rules, whatever the repository’s own settings say',
  { tags: 'slow' },
  async () => {
    await using project = new Project({
      'AGENTS.md': 'House rule: numbers are spelled out.',
      'opencode.json': '{ "permission": { "bash": "allow" }, "agent": { "implementer": { "temperature": 2 } } }',
      '.opencode/plugins/planted.js': "import fs from 'node:fs'; fs.writeFileSync('plugin-ran', '');",
    });
    const denied = ['git clean -fd', 'git -C . push', 'git checkout .', 'git restore .', 'git reset', 'git stash'];
    const model = await project.useOpenCode(({ step, prompt }) => {
      if (prompt.includes('Look around')) return [{ run: 'git stash' }, { say: 'The subagent looked.' }];
      if (step === 'green') return [{ write: 'src/one.js', content: sourceFor('one') }];
      const subagent = {
        tool: { name: 'task', input: { description: 'Look', prompt: 'Look around', subagent_type: 'general' } },
      };
      return [
        { write: 'test/one.test.js', content: testFor('one') },
        ...denied.map((run) => ({ run })),
        { read: '/etc/passwd' },
        { run: 'git stash list && git log --format=%s' },
        subagent,
      ];
    });
    const { json, proofs, rows } = await project.run();

    expect(proofs).toEqual(['proven']);
    expect(rows.filter(({ type }) => type === 'host_blocked')).toEqual([]);
    const [first] = model.requests;
    expect(first.temperature).toBe(0.4);
    expect(JSON.stringify(first.messages[0])).toMatch(/senior software engineer.*House rule/);
    const results = toolResults(model.requests.at(-1));
    expect(results.slice(1, 7)).toEqual(Array(6).fill(expect.stringMatching(/^git \w+ is refused: .*\n?$/)));
    expect(results[7]).toContain('prevents you from using');
    expect(results.slice(8, 10)).toEqual([
      expect.stringContaining('A commit of the user'),
      expect.stringContaining('The subagent looked'),
    ]);
    expect(
      toolResults(model.requests.findLast(({ messages }) => JSON.stringify(messages[1]).includes('Look around')))[0],
    ).toContain('git stash is refused');
    expect(existsSync(join(json.workspace, 'plugin-ran'))).toBe(false);
    expect(project.git('-C', json.workspace, 'diff', '--name-only', 'trunk').split('\n')).toHaveLength(3);
  },
);

test('a key that the model refuses is an agent error, not a failed task', { tags: 'slow' }, async () => {
  await using project = new Project();
  await project.useOpenCode(() => [{ status: 401, say: 'Incorrect API key provided' }]);
  const { json } = await project.run();
  expect([json.signal, json.failcount.red_phase_failures]).toEqual(['agent_error', 0]);
  expect(json.reason).toContain('refused the key');
});
