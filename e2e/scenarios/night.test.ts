import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { startReceiver } from '../support/night.ts';
import { Project, whenTrue } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest, planOf, planPath } from '../support/starter-files.ts';

/** Stands in for the inhibitor: it runs the command that it is given, and leaves a file before and after. */
function installInhibitor(
  project,
  script = 'touch "$HOME/held"; for last; do :; done; "$last"; touch "$HOME/released"',
) {
  const bin = join(project.folder, 'bin');
  for (const name of ['systemd-inhibit', 'caffeinate']) {
    project.write({ [join(bin, name)]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, name), 0o755);
  }
  project.env.PATH = `${bin}${delimiter}${project.env.PATH}`;
  const has = (name) => existsSync(join(project.home, name));
  return { has, when: (name) => whenTrue(project.home, () => has(name)) };
}

test('the machine is kept awake until the runner is gone, even by a kill', async () => {
  await using project = shellProject();
  const { has, when } = installInhibitor(project);
  project.script({ red: { hang: true } });
  const runner = project.spawn('run', 'maths');
  await new Promise((resolve) => runner.stderr.on('data', (text) => /writing tests/.test(text) && resolve(text)));
  await when('held');
  expect(has('released')).toBe(false);
  process.kill(runner.pid, 'SIGKILL');
  await when('released');
});

test(
  'an inhibitor that fails and a webhook that is down cost a warning each, and the URL is written nowhere',
  { tags: 'slow' },
  async () => {
    await using project = shellProject();
    using receiver = await startReceiver(500, 404);
    installInhibitor(project, 'exit 1');
    project.configure({ night: { webhook: receiver.url } });
    project.script(honest(1, 'one'));
    const { exitCode, stderr, proofs } = await project.run();
    expect([exitCode, proofs, receiver.requests.length]).toEqual([0, ['proven'], 2]);
    expect(stderr).toMatch(/Nothing keeps this machine awake.*answered HTTP 404/s);
    expect(stderr).not.toContain('secret-topic');
    const holders = readdirSync(project.belayHome, { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), 'utf8').includes('secret-topic'),
    );
    expect(holders.map(({ name }) => name)).toEqual(['config.toml']);
  },
);

test('the webhook hears of a test, and of waiting, giving up and being ready', { tags: 'slow' }, async () => {
  await using project = shellProject();
  using receiver = await startReceiver();
  const { has } = installInhibitor(project);
  expect((await project.belay('test-webhook')).exitCode).toBe(2);
  project.configure({ night: { webhook: receiver.url, keep_awake: false } });
  expect((await project.belay('test-webhook')).json).toEqual({ host: new URL(receiver.url).host, format: 'json' });
  project.script({ plan: { say: planOf('Add one') } });
  const waiting = await project.belay('run', '--goal', 'Count');
  expect([waiting.exitCode, waiting.json.status, waiting.json.tasks.length]).toEqual([5, 'waiting', 1]);
  await project.belay('approve', 'count');
  project.script(honest(1, 'one'));
  const { json } = await project.belay('run', 'count', '--resume');
  const messages = receiver.requests.map(({ body }) => JSON.parse(body));
  expect(messages.map(({ event }) => event)).toEqual(['test', 'waiting', 'gave_up', 'ready']);
  expect(messages.at(-1)).toMatchObject({ title: 'count is ready for review', campaign: json });
  expect(has('held')).toBe(false);
});

test('a repository cannot set a webhook', async () => {
  await using project = new Project({ 'belay.toml': '[night]\nwebhook = "http://127.0.0.1:9/"\n' });
  const { exitCode, json } = await project.run();
  expect([exitCode, json.error.message]).toEqual([2, expect.stringContaining('A repository cannot set that')]);
});

const empty = { 'package.json': null, 'src/zero.js': null, 'test/zero.test.js': null };

test(
  'an empty project whose first task sets up a runner with no tests gets to a proven task, and merges',
  { tags: 'slow' },
  async () => {
    await using project = new Project({ ...empty, [planPath]: planOf('Scaffold', 'Add one') });
    const manifest = '{"type":"module","scripts":{"test":"node --test test/"}}';
    project.script({
      'red 1': { write: { 'package.json': manifest }, reply: { no_red: 'Set-up' } },
      ...honest(2, 'one'),
    });
    const { exitCode, proofs } = await project.run();
    expect([exitCode, proofs]).toEqual([0, ['claimed', 'proven']]);
    expect((await project.belay('merge', 'maths')).json.status).toBe('merged');
  },
);
