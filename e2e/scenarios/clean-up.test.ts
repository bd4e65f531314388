import { execa } from 'execa';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, whenAgentSays } from '../support/project.ts';
import { quickProject, quickTask } from '../support/repositories.ts';
import { planOf } from '../support/starter-files.ts';

const MB = 1024 ** 2;
const dependencies =
  'mkdir -p node_modules/locked; head -c 4194304 /dev/urandom > node_modules/locked/big; chmod a-w node_modules/locked';
const states = ({ workspaces }) => workspaces.map(({ path, state }) => `${basename(path)} ${state}`);

test('clean-up frees merged and discarded campaigns’ workspaces, and no others', { tags: 'slow' }, async () => {
  const names = ['merged', 'discarded', 'stuck', 'ready'];
  await using project = quickProject(
    Object.fromEntries(names.map((name) => [`specs/${name}/tasks.md`, planOf('Add it', 'Add more')])),
  );
  project.commit({ 'belay.toml': `setup = "${dependencies}"\ntest = "true"\n[failcount]\nred_phase_threshold = 1` });
  // A campaign that gives up keeps its workspace, so each gets its own.
  const runs = {};
  for (const name of names) {
    const second = name === 'ready' ? { reply: { no_change: 'Done' } } : { write: { 'draft.txt': name } };
    project.script({ 'red 1': { write: { [`${name}.txt`]: name }, reply: { no_red: 'Words' } }, 'red 2': second });
    runs[name] = (await project.belay('run', name)).json;
  }
  // Its gates reuse the ready campaign’s workspace, which keeps that campaign’s commits.
  await project.belay('merge', runs.merged.id, '--through', '1');
  await project.belay('discard', runs.discarded.id);

  const shown = (await project.belay('clean', '--dry-run')).json;
  expect(states(shown)).toEqual(['w1 idle', 'w2 idle', 'w3 unmerged', 'w4 history']);
  expect(shown.free_bytes).toBeGreaterThan(8 * MB);
  expect(existsSync(join(runs.merged.workspace, 'node_modules'))).toBe(true);

  const { stdout } = await project.spawn('clean');
  expect(stdout).toMatch(
    /^w3 +\d MB {2}Unmerged work: stuck, gave up\n.*unmerged commits.*\nFreed 1\d MB of \d+ MB\.$/m,
  );
  expect(readdirSync(`${project.repo}.belay`).filter((name) => name.startsWith('w'))).toEqual(['w3']);
  expect(readdirSync(`${project.repo}.belay/.w1`)).toEqual(['claim', 'lease']);
  expect(project.read(join(runs.stuck.workspace, 'draft.txt'))).toBe('stuck');
  expect(project.git('show', `refs/belay/${runs.merged.id}/unfinished:draft.txt`)).toBe('merged');
  expect((await project.belay('merge', runs.ready.id)).json.status).toBe('merged');
});

test(
  'it spares a workspace that is held, a ready campaign’s, and a branch that the user made in one',
  { tags: 'slow' },
  async () => {
    await using project = quickProject();
    project.script(quickTask);
    const { json } = await project.run();
    const clean = async () => states((await project.belay('clean')).json);
    expect(await clean()).toEqual(['w1 unmerged']);
    await project.belay('discard', json.id);
    project.git('-C', json.workspace, 'switch', '--create', 'mine');
    project.git('-C', json.workspace, 'commit', '--allow-empty', '--message=Mine');
    const held = execa(process.execPath, [cli, 'exec', '--', 'sh', '-c', 'echo in; cat'], {
      cwd: project.repo,
      env: project.env,
    });
    await once(held.stdout, 'data');
    expect([await clean(), existsSync(join(json.workspace, 'src'))]).toEqual([['w1 in_use'], true]);
    held.stdin.end();
    await held;
    expect([await clean(), existsSync(json.workspace)]).toEqual([['w1 history'], false]);
    expect((await project.spawn('exec', '--', 'git', 'log', '-1', '--format=%s', 'mine')).stdout).toBe('Mine');
  },
);

test(
  'discarding an interrupted campaign keeps the files of the turn that was cut short',
  { tags: 'slow' },
  async () => {
    await using project = quickProject();
    project.script({ red: { write: { 'half.txt': 'half done' }, say: 'Written', hang: true } });
    const runner = project.spawn('run', 'maths');
    const running = async () => (await project.belay('status')).json[0];
    await expect.poll(running, { timeout: 120_000 }).toBeDefined();
    const campaign = await running();
    await whenAgentSays(campaign, 'Written');
    runner.kill('SIGKILL');
    await runner;
    expect((await project.belay('discard', campaign.id)).json.status).toBe('discarded');
    await project.belay('clean');
    expect(project.git('show', `refs/belay/${campaign.id}/unfinished:half.txt`)).toBe('half done');
  },
);
