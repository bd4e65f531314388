import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { postgresFolders } from '#main/system/sandbox/test-tools.ts';
import { Project, promptsOf } from '../support/project.ts';
import { inSandbox, quickProject, quickTask, saidBy, writeProgram } from '../support/repositories.ts';
import { honest } from '../support/starter-files.ts';

const slow = { tags: 'slow' };
const redis = which.sync('redis-server', { nothrow: true });
const shellTests = `test = 'for it in test/*.sh; do sh "$it" || exit 1; done'\n`;
const redisService = '[services.db]\ncommand = "redis-server --port 6379"\nready = "redis-cli ping"\n';
// It passes only on a server that nothing has used, and saves, so that a later one could load the key.
const firstVisitor = 'test "$(redis-cli incr visits)" = 1 && redis-cli save\n';

test(
  'a service is waited for, and one that cannot start is never taken for a failing test',
  { tags: 'slow' },
  async () => {
    const service = (command) => `${shellTests}[services.slow]\ncommand = '${command}'\nready = 'test -f /tmp/up'\n`;
    await using project = quickProject({
      'belay.toml': service('sh start.sh'),
      'start.sh': 'sleep 0.2; touch /tmp/up; exec sleep 600\n',
      'test/zero.sh': 'test -f /tmp/up\n',
    });
    const base = project.git('rev-parse', 'HEAD');
    project.commit({ 'start.sh': 'echo "no such database"; exit 3\n' });
    const { json, exitCode } = await project.belay('prove', `${base}..HEAD`);
    expect([exitCode, json]).toMatchObject([
      4,
      [
        {
          proof: 'failed',
          reason: expect.stringContaining('was not run, because the service slow exited with code 3'),
        },
      ],
    ]);
    const refused = (await project.run()).json.error;
    expect(refused).toMatchObject({ code: 'red_baseline', message: expect.stringContaining('no such database') });
  },
);

test('Redis is fresh for each gate, mutant, proof and merge, and the agent has its own', slow, async ({ skip }) => {
  skip(!redis, 'redis-server is not on the PATH');
  await using project = quickProject({ 'belay.toml': shellTests + redisService, 'test/zero.sh': firstVisitor });
  project.configure({}, { proof: { mutants: 3, second_opinion: false } });
  const base = project.git('rev-parse', 'HEAD');
  project.script({
    red: {
      write: { 'test/one.sh': 'test "$(node src/one.js)" = 2\n' },
      sh: 'redis-cli incr visits; redis-cli save',
    },
    green: {
      write: { 'src/one.js': 'const two = 1 + 1;\nprocess.stdout.write(`${two}`);\n' },
      sh: 'redis-cli incr visits',
    },
  });
  const { json, proofs, rows } = await project.run();
  expect([json.status, proofs, saidBy(json)]).toEqual(['ready', ['proven'], '1\nOK\n2\n']);
  expect(rows.find(({ type, gate }) => type === 'receipt' && gate === 'mutants').verdict).toBe('pass');
  expect(promptsOf(json)[0]).toContain('The service "db" is already running for you');

  project.commit({ 'notes.txt': 'The base moves, so the merge runs the gates.\n' });
  expect((await project.belay('merge', json.id)).json.status).toBe('merged');
  expect(project.read(json.ledger)).toContain('"gate":"merge-result"');
  expect(project.git('ls-files')).not.toContain('dump.rdb');
  expect((await project.belay('prove', `${base}..HEAD`)).json).toMatchObject([{ proof: 'proven' }]);
});

test('two workspaces each have a Redis of their own, on the same port', slow, async ({ skip }) => {
  skip(!redis, 'redis-server is not on the PATH');
  await using project = quickProject({ 'belay.toml': shellTests + redisService });
  const first = project.spawn('exec', '--', 'sh', '-c', 'redis-cli incr visits; exec sleep 200');
  expect(String(await once(first.stdout, 'data'))).toBe('1\n');
  expect(await inSandbox(project, 'redis-cli incr visits; basename "$PWD"')).toBe('1\nw2');
  first.kill('SIGKILL');
  await first;
});

test('PostgreSQL starts empty each time, from Debian’s folder, whoever runs Belay', slow, async ({ skip }) => {
  skip(postgresFolders().length === 0, 'PostgreSQL’s server is not installed');
  await using project = quickProject({
    'belay.toml': `${shellTests}[services.db]\ncommand = "initdb -A trust -U postgres --no-sync && postgres"\nready = "pg_isready"\n`,
    'test/zero.sh': 'psql -h 127.0.0.1 -U postgres -c "create table visits (id int)"\n',
  });
  project.env.PATH = [dirname(realpathSync(process.execPath)), '/usr/bin', '/bin'].join(delimiter);
  project.script({ ...quickTask, red: { ...quickTask.red, sh: 'psql -U postgres -Atc "select 6 * 7"' } });
  const { json, proofs } = await project.run();
  expect([json.error ?? json.status, proofs, saidBy(json)]).toEqual(['ready', ['proven'], '42\n']);
});

test('a program that the tests start is found outside the system’s folders, and no other is', slow, async () => {
  await using project = new Project({
    'test/server.test.js': `import { execFileSync } from 'node:child_process';\nconst program = 'queue-server';\nexecFileSync(program);\n`,
    'src/words.js': `export const word = 'deploy';\n`,
  });
  const bin = join(project.home, 'bin');
  for (const name of ['queue-server', 'deploy']) writeProgram(project, join(bin, name), '#!/bin/sh\n');
  project.env.PATH = `${bin}${delimiter}${project.env.PATH}`;
  project.script(honest(1, 'one'));
  const { json, rows } = await project.run();
  expect([json.status, rows.find(({ type, gate }) => type === 'receipt' && gate === 'baseline').tests]).toMatchObject([
    'ready',
    { passed: 2, failed: 0 },
  ]);
  expect(await inSandbox(project, `ls '${bin}'`)).toBe('queue-server');
});
