import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tracksNamed } from '../support/night.ts';
import { Project, promptsOf, readLines, whenTrue } from '../support/project.ts';
import { planOf } from '../support/starter-files.ts';

const tracks = tracksNamed('a', 'b', 'c');

function projectWith(parallel: number) {
  const project = new Project(tracks.files);
  project.configure({ night: { parallel } });
  project.script(tracks.held(project));
  return project;
}

const rowOf = (campaign, type) => readLines(campaign.ledger).findLast((row) => row.type === type);
const whenRow = (campaign, type) => whenTrue(dirname(campaign.ledger), () => !!rowOf(campaign, type));
const statusOf = async (project, name) => (await project.belay('status', name)).json;
const whenSaid = (runner, words) =>
  new Promise((resolve) => runner.stderr.on('data', (text) => String(text).includes(words) && resolve(text)));

test('tracks run in the order given, and the queue moves on when one gives up', { tags: 'slow' }, async () => {
  await using project = projectWith(1);
  project.script({ ...tracks.turns, 'red T1': {} });
  const { exitCode, json, stderr } = await project.belay('run', 'c', 'a', 'b');
  expect(json.map(({ name, status }) => `${name} ${status}`)).toEqual(['c ready', 'a gave_up', 'b ready']);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('TRACK ABORTED: a')]);
  const [c, a, b] = json;
  expect(rowOf(a, 'gate_started').at > rowOf(c, 'ended').at).toBe(true);
  expect(readLines(b.ledger).find(({ type }) => type === 'gate_started').at > rowOf(a, 'ended').at).toBe(true);
  // The one that gave up keeps the workspace that it took over.
  expect([a.workspace === c.workspace, b.workspace === a.workspace]).toEqual([true, false]);
  expect((await project.belay('merge', 'b')).json.status).toBe('merged');
  expect(readdirSync(join(project.repo, 'src'))).toEqual(['b.js', 'zero.js']);
});

test(
  'a queued campaign holds no workspace, is charged no time, and starts from the base that it was given',
  { tags: 'slow' },
  async () => {
    await using project = projectWith(2);
    const { exitCode, json } = await project.belay('run', 'a', 'b', 'c', '--detach', '--hint', 'Be brief');
    expect([exitCode, ...json.map(({ status }) => status)]).toEqual([0, 'running', 'running', 'queued']);
    const [a, b, c] = json;
    expect(a.workspace).not.toBe(b.workspace);
    expect([existsSync(c.workspace), existsSync(`${project.repo}.belay/w3`)]).toEqual([false, false]);
    expect((await project.belay('run', 'c', '--resume')).exitCode).toBe(4);

    project.commit({ 'later.txt': 'Committed after the hand-over' });
    for (const name of ['c', 'b']) tracks.release(project, name);
    await whenRow(c, 'ended');
    const done = await statusOf(project, 'c');
    expect(done).toMatchObject({ status: 'ready', workspace: b.workspace, tasks: [{ proof: 'proven' }] });
    const between = (from, to) => Date.parse(rowOf(c, to).at) - Date.parse(rowOf(c, from).at);
    expect(done.elapsed_ms).toBeLessThanOrEqual(between('started', 'ended') - between('queued', 'resumed'));
    expect(existsSync(join(done.workspace, 'later.txt'))).toBe(false);
    expect(promptsOf(done)[0]).toContain('Be brief');
    expect((await statusOf(project, 'a')).status).toBe('running');
  },
);

test('a killed runner gives up its slot, or its place, and reads as interrupted', { tags: 'slow' }, async () => {
  await using project = projectWith(1);
  const running = project.spawn('run', 'a');
  await whenSaid(running, 'writing tests');
  const waiting = project.spawn('run', 'b');
  await whenSaid(waiting, 'Queued behind 1 campaign');
  const { json: c } = await project.belay('run', 'c', '--detach');
  for (const runner of [waiting, running]) {
    expect((await statusOf(project, 'c')).status).toBe('queued');
    process.kill(runner.pid, 'SIGKILL');
    await runner;
  }
  for (const name of ['b', 'c']) tracks.release(project, name);
  await whenRow(c, 'ended');
  const statuses = (await project.belay('status')).json.map(({ status }) => status);
  expect(statuses).toEqual(['ready', 'interrupted', 'interrupted']);
  expect((await project.belay('run', 'b', '--resume')).json.status).toBe('ready');
});

test(
  'stopping one that gave up and was queued again loses neither its fresh start nor a person’s edit',
  { tags: 'slow' },
  async () => {
    await using project = projectWith(1);
    project.script({});
    const { json: b } = await project.belay('run', 'b');
    expect(b.failcount.red_phase_failures).toBe(3);
    project.write({ [join(b.workspace, 'NOTES.md')]: 'By hand' });
    project.script(tracks.held(project));
    await project.belay('run', 'a', '--detach');
    expect((await project.belay('run', 'b', '--resume', '--detach')).json).toMatchObject({
      status: 'queued',
      signal: null,
    });
    expect(existsSync(join(b.ledger, '../../../b.STOPPED'))).toBe(false);
    expect((await project.belay('stop', 'b')).json.status).toBe('stopped');

    await project.belay('run', 'b', '--resume', '--detach');
    tracks.release(project, 'b');
    project.script({
      ...tracks.held(project),
      'red T2': { write: { ...tracks.turns['red T2'].write, ...tracks.turns['green T2'].write } },
    });
    // A higher limit reaches a runner that is already waiting.
    project.configure({ night: { parallel: 2 } });
    await whenTrue(dirname(b.ledger), () => rowOf(b, 'ended').status !== 'stopped');
    expect((await project.belay('review', 'b')).json).toMatchObject({ status: 'ready' });
    expect(project.git('show', 'autodev/b:NOTES.md')).toBe('By hand');
  },
);

test(
  'the queue moves past one that waits for a person or cannot start, and `status` tells of the latter',
  { tags: 'slow' },
  async () => {
    await using project = projectWith(1);
    project.script({ ...tracks.held(project), plan: { say: planOf('Add one') } });
    await project.belay('run', 'a', '--detach');
    await project.belay('run', '--goal', 'Count', '--detach');
    project.write({ 'belay.toml': 'test = "false"' });
    await project.belay('run', 'b', '--detach');
    project.write({ 'belay.toml': null });
    const { json: c } = await project.belay('run', 'c', '--detach');
    for (const name of ['c', 'a']) tracks.release(project, name);
    await whenRow(c, 'ended');
    const { json, stderr } = await project.belay('status');
    expect(json.map(({ name, status }) => `${name} ${status}`)).toEqual(['c ready', 'count waiting', 'a ready']);
    expect(stderr).toContain('b was queued, and then could not start. The project is red');
  },
);

test('a workspace that cannot be made when the slot comes is recorded as the cause', { tags: 'slow' }, async () => {
  await using project = projectWith(1);
  const [, b] = (await project.belay('run', 'a', 'b', '--detach')).json;
  project.write({ [`${project.repo}.belay/.w2`]: 'A file, where a folder has to go' });
  await project.belay('stop', 'a');
  await whenRow(b, 'refused');
  expect((await project.belay('status')).stderr).toMatch(/b was queued, and then could not start.*\.w2/);
  expect((await project.belay('status', b.id)).json.error.code).toBe('environment');
});

test(
  'Ctrl-C stops all that were handed over together, and one that never started can be discarded',
  { tags: 'slow' },
  async () => {
    await using project = projectWith(1);
    const runner = project.spawn('run', 'a', 'b', '--json');
    await whenSaid(runner, 'b: Queued');
    process.kill(runner.pid, 'SIGINT');
    const { exitCode, stdout } = await runner;
    expect([exitCode, ...JSON.parse(stdout).map(({ status }) => status)]).toEqual([3, 'stopped', 'stopped']);
    expect((await project.belay('discard', 'b')).json.status).toBe('discarded');
  },
);

test.for<[string[], string]>([
  [['a', 'nope'], 'There is no track "nope"'],
  [['a', 'specs/a/tasks.md'], 'Two of these tracks are called "a"'],
  [['a', 'b', '--goal', 'More'], 'either a track or --goal'],
])('%j starts nothing', async ([args, message]) => {
  await using project = projectWith(1);
  const { exitCode, json } = await project.belay('run', ...args);
  expect([exitCode, json.error.message]).toEqual([2, expect.stringContaining(message)]);
  expect((await project.belay('status')).json).toEqual([]);
});
