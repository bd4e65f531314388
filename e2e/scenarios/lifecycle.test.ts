import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processesOf } from '../support/processes.ts';
import { Project, promptsOf, whenAgentSays } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

const both = { ...honest(1, 'one'), ...honest(2, 'two') };
const hangsInTaskTwo = {
  ...both,
  'green 2': { write: { 'src/two.js': sourceFor('two') }, background: 'sleep 600', say: 'Thinking', hang: true },
};
const twoTasks = { [planPath]: planOf('Add one', 'Add two') };

async function runUntilHung(project) {
  project.script(hangsInTaskTwo);
  const runner = project.spawn('run', 'maths', '--json');
  await new Promise((resolve) =>
    runner.stderr.on('data', (text) => String(text).includes('Task 2: the agent is making') && resolve(text)),
  );
  const [campaign] = (await project.belay('status')).json;
  await whenAgentSays(campaign, 'Thinking');
  return { runner: { pid: runner.pid, done: runner }, campaign };
}

test('a detached campaign can be watched, stopped and resumed', { tags: 'slow' }, async () => {
  await using project = new Project(twoTasks);
  project.script(hangsInTaskTwo);
  const { exitCode, json } = await project.run('--detach');
  expect([exitCode, json.status]).toEqual([0, 'running']);
  await whenAgentSays(json, 'Thinking');
  expect((await project.run('--resume')).exitCode).toBe(4);

  expect((await project.belay('stop', json.id)).json).toMatchObject({ status: 'stopped', signal: null });
  await expect.poll(() => processesOf(project), { timeout: 20_000 }).toEqual([]);
  project.script({});
  expect((await project.run('--resume')).proofs).toEqual(['proven', 'proven']);
});

test('Ctrl-C stops it in good order', async () => {
  await using project = new Project(twoTasks);
  const { runner } = await runUntilHung(project);
  process.kill(runner.pid, 'SIGINT');
  const { exitCode, stdout } = await runner.done;
  expect([exitCode, JSON.parse(stdout).status]).toEqual([3, 'stopped']);
});

test('a killed runner leaves no process, reads as interrupted, and resumes with its uncommitted work', async () => {
  await using project = new Project(twoTasks);
  const { runner, campaign } = await runUntilHung(project);
  process.kill(runner.pid, 'SIGKILL');
  await runner.done;
  await expect.poll(() => processesOf(project), { timeout: 20_000 }).toEqual([]);
  appendFileSync(campaign.ledger, '{"v":1,"seq":99,"ty');
  expect((await project.belay('status', campaign.id)).json.status).toBe('interrupted');

  project.script({});
  const { json, proofs } = await project.run('--resume');
  expect([json.id, proofs]).toEqual([campaign.id, ['proven', 'proven']]);
  expect(promptsOf(json).filter((prompt) => prompt.includes('| Task: 1 |'))).toHaveLength(2);
});

test('a campaign that gave up keeps its workspace, and survives that being deleted', { tags: 'slow' }, async () => {
  await using project = new Project({ ...twoTasks, 'other.md': planOf('Add one') });
  project.script({ ...both, 'green 2': { write: { 'src/two.js': sourceFor('two') }, crash: true } });
  const stuck = (await project.run()).json;
  expect((await project.belay('run', 'other.md')).json.workspace).not.toBe(stuck.workspace);

  rmSync(`${project.repo}.belay`, { recursive: true });
  project.script({});
  const { json, proofs } = await project.run('--resume');
  expect([proofs, json.tasks[0].commit]).toEqual([['proven', 'proven'], stuck.tasks[0].commit]);
});

test('two starts of one track at once give one campaign', { tags: 'slow' }, async () => {
  await using project = new Project();
  project.script({ red: { hang: true } });
  const results = await Promise.all([project.run('--detach'), project.run('--detach')]);
  expect(results.map(({ exitCode }) => exitCode).toSorted((a, b) => Number(a) - Number(b))).toEqual([0, 4]);
  expect((await project.belay('status')).json).toHaveLength(1);
});

test(
  'a damaged ledger is refused with its line number, kept, and hides no other campaign',
  { tags: 'slow' },
  async () => {
    await using project = new Project({ 'other.md': planOf('Add one') });
    project.script(honest(1, 'one'));
    const { json } = await project.run();
    await project.belay('run', 'other.md');
    const lines = project.read(json.ledger).split('\n');
    const damaged = lines.with(2, lines[2].slice(0, 20)).join('\n');
    project.write({ [json.ledger]: damaged });

    const { exitCode, json: failure } = await project.belay('merge', json.id);
    expect([exitCode, failure.error.message]).toEqual([2, expect.stringContaining('line 3')]);
    expect(project.read(json.ledger)).toBe(damaged);
    expect((await project.belay('status')).json.map(({ name }) => name)).toEqual(['other']);
  },
);

test('a flood of output is capped on disk, and says so', { tags: 'slow' }, async () => {
  await using project = new Project();
  project.script({ ...honest(1, 'one'), 'red 1': { ...honest(1, 'one')['red 1'], floodMB: 200 } });
  const { json, proofs } = await project.run();
  const transcript = project.read(join(json.ledger, '..', 'transcript.jsonl'));
  expect(proofs).toEqual(['proven']);
  expect(transcript.length).toBeLessThan(65 * 1024 ** 2);
  expect(transcript.slice(-200)).toContain('capped at 64 MB');
});
