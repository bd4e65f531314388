import { execa } from 'execa';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../support/project.ts';
import { realTest, undetectedProject } from '../support/undetected-project.ts';

const askAgent = ({ repo, env }, input) =>
  execa(process.execPath, [cli, 'setup', '--ask-agent'], { cwd: repo, env, extendEnv: false, reject: false, input });
const config = (project) => project.read(join(project.belayHome, 'config.toml'));

test('the agent’s commands are checked, and saved only when the user approves', { tags: 'slow' }, async () => {
  await using project = undetectedProject();
  const before = config(project);
  expect((await project.spawn('setup')).stdout).toContain('belay setup --ask-agent');

  project.script({ 'commands 0 1': { reply: { test: 'true' } }, commands: { reply: { test: realTest } } });
  const declined = await askAgent(project, '');
  expect([declined.exitCode, config(project)]).toEqual([0, before]);
  expect(declined.stdout).toMatch(/proposes:.*Tests +bash tools\/all\.sh\n.*Nothing was saved/s);
  expect(declined.stderr).toMatch(/trying again.*1 test file broken on purpose/s);

  project.script({ commands: { reply: { test: realTest } } });
  await askAgent(project, 'y\n');
  expect((await project.belay('setup', '--dry-run')).json).toMatchObject({
    commands: { test: realTest },
    lacks_test_command: false,
  });
  expect(project.git('status', '--porcelain')).toBe('');
});

test('commands that lean on the agent’s files, or hide text, are never proposed', { tags: 'slow' }, async () => {
  await using project = undetectedProject();
  project.commit({ '.gitignore': 'mine.sh\n' });
  const before = config(project);
  project.script({
    'commands 0 1': { reply: { test: `${realTest} #\u001b[2K` } },
    'commands 0 2': { write: { 'mine.sh': realTest }, reply: { test: 'bash mine.sh' } },
    'commands 0 3': { reply: { test: realTest, checks: ['no-such-linter'] } },
  });
  const { exitCode, stderr } = await askAgent(project, 'y\n');
  expect([exitCode, config(project)]).toEqual([4, before]);
  expect(stderr).toMatch(/None of the agent’s 3 answers.*no-such-linter.*Nothing was saved/s);
});
