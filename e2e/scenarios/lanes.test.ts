import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { honestTasks, hopeless, planNeeding } from '../support/lanes.ts';
import { processesOf } from '../support/processes.ts';
import { Project, readLines, whenTrue } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { planPath, sourceFor, testFor } from '../support/starter-files.ts';

const slow = { tags: 'slow', timeout: 900_000 };
const taskOf = (project: Project, range: string) =>
  project.git('log', '--format=%(trailers:key=Task,valueonly,separator=)', range).split('\n').toSorted();

/** Starts a campaign, and gives its ledger once there is one. */
async function start(project: Project) {
  const runner = project.spawn('run', 'maths', '--json');
  await new Promise((resolve) => runner.stderr.on('data', (text) => /Started/.test(text) && resolve(text)));
  const [{ id, ledger }] = (await project.belay('status')).json;
  const until = (holds: (rows) => boolean) => whenTrue(dirname(ledger), () => holds(readLines(ledger)));
  return { runner, id, ledger, until };
}

const count = (rows, type: string, step?: string) =>
  rows.filter((row) => row.type === type && row.step === step).length;

test('lanes work at once in sandboxes of their own, mend a conflict, and merge as one commit each', async () => {
  await using project = shellProject({
    'belay.toml': 'lanes = 2\nsetup = "touch installed"',
    'list.txt': 'zero\n',
    [planPath]: planNeeding('none', 'none', '1, 2'),
  });
  const go = join(project.folder, 'script', 'go');
  const script = honestTasks(1, 2, 3);
  for (const id of [1, 2]) {
    Object.assign(script[`red ${id}`], { wait: go, sh: 'ls installed ../*/package.json; git status --short' });
    script[`green ${id}`].sh = `sed -i '/^[<=>]/d' list.txt; grep -q m${id} list.txt || echo m${id} >> list.txt`;
  }
  project.script(script);
  const { runner, id, ledger, until } = await start(project);
  await until((rows) => count(rows, 'turn_started', 'red') === 2);
  project.write({ [go]: '' });
  const { status, tasks, workspace } = JSON.parse((await runner).stdout);
  expect([status, tasks.map(({ proof }) => proof)]).toEqual(['ready', Array(3).fill('proven')]);

  const rows = readLines(ledger);
  expect(count(rows, 'host_blocked')).toBe(0);
  const second = rows.find(({ type, lane }) => type === 'turn_ended' && lane === 1).text;
  expect(second).toBe('../w2/package.json\ninstalled\n?? test/m2.test.js\n');
  expect(rows.flatMap(({ type, conflicts }) => (type === 'rebased' ? conflicts : []))).toEqual(['list.txt']);
  expect(project.git('-C', workspace, 'status', '--short', '--branch')).toBe('## autodev/maths');
  const base = project.git('rev-parse', 'trunk');
  expect((await project.belay('merge', id)).exitCode).toBe(0);
  expect(taskOf(project, `${base}..trunk^2`)).toEqual(['1', '2', '3']);
  expect(project.read('list.txt').trim().split('\n').toSorted()).toEqual(['m1', 'm2', 'zero']);
  expect([existsSync(join(project.repo, 'installed')), project.read(planPath).includes('[ ]')]).toEqual([false, false]);
});

test('lanes that are killed again and again end as if they had been left alone', slow, async () => {
  await using project = shellProject({
    'belay.toml': 'lanes = 3\n[failcount]\ngreen_phase_threshold = 1',
    [planPath]: planNeeding('none', 'none', 'none', '1', '2, 3'),
  });
  project.env.TMPDIR = project.folder;
  project.script({ ...honestTasks(2, 3, 4, 5), ...hopeless(1), 'green 1': { write: { 'notes.txt': 'Hard' } } });
  const first = await start(project);
  const { ledger, until, id } = first;
  let { runner } = first;
  const moments = [
    'lane_opened',
    'turn_started',
    'turn_ended',
    'gate_started',
    'commit_intended',
    'committed',
    'rebased',
    'commit_intended',
    'tasks_finished',
    'turn_ended',
  ];
  let kills = 0;
  for (let seen = 0; ; seen = readLines(ledger).length) {
    const type = moments[kills];
    await Promise.race([runner, until((rows) => rows.slice(seen).some((row) => row.type === type))]);
    runner.kill('SIGKILL');
    await runner;
    if (readLines(ledger).at(-1).type === 'ended') break;
    kills++;
    await expect.poll(() => processesOf(project), { timeout: 20_000, interval: 20 }).toEqual([]);
    runner = project.spawn('run', 'maths', '--resume');
  }
  const [{ signal, tasks, failcount, branch }] = (await project.belay('status')).json;
  expect(kills).toBeGreaterThan(5);
  expect([signal, failcount.green_phase_failures]).toEqual(['green_phase', 1]);
  expect(tasks.map(({ proof }) => proof)).toEqual([null, 'proven', 'proven', null, 'proven']);
  await project.belay('review', id);
  expect(taskOf(project, `trunk..${branch}`)).toEqual(['2', '3', '5']);

  // The parked test comes back, in whichever lane takes the task.
  project.script({ ...honestTasks(4), 'green 1': { write: { 'src/m1.js': sourceFor('m1') } } });
  expect((await project.run('--resume')).proofs).toEqual(Array(5).fill('proven'));
  await project.belay('review', id);
  expect(project.git('show', `${branch}:test/m1.test.js`)).toBe(testFor('m1').trim());
});

test('a stuck task is escalated and parked, and the finished part merges', slow, async () => {
  await using project = shellProject({
    'belay.toml': '[failcount]\ngreen_phase_threshold = 1',
    [planPath]: planNeeding(null, null, null),
  });
  project.configure({ escalate: [{ agent: 'scripted' }] });
  const neverPasses = { ...hopeless(1), 'green 1': { write: { 'notes.txt': 'Hard' } } };
  project.script({ ...honestTasks(2, 3), ...neverPasses, order: { reply: { needs: { 1: [], 2: ['1'], 3: [] } } } });
  const { exitCode, json, proofs, rows, stderr } = await project.run();
  expect([exitCode, json.signal, proofs]).toEqual([3, 'green_phase', [null, null, 'proven']]);
  expect(stderr).toMatch(/scripted tries it afresh[^]*its work is parked[^]*TRACK ABORTED/);
  expect((await project.belay('merge', json.id, '--through', '3')).exitCode).toBe(0);
  expect(project.read(planPath)).toMatch(/\[ \] Add m1\n- \[ \] Add m2\n- \[x\] Add m3/);
  for (const { ref } of rows.filter(({ type }) => type === 'parked'))
    expect(project.git('show', `${ref}:notes.txt`)).toBe('Hard');
});

test('a research keeps the gains of two lanes, one on top of the other', slow, async () => {
  await using project = new Project({
    'belay.toml': `lanes = 2\ntest = "true"\n[research.cheap]\ngoal = "Cheap"\nmeasure = "sh bench.sh"\nmetric = "cost"\ndirection = "lower"\neditable = ["src"]\nexperiments = 3\nrepeats = 3`,
    'bench.sh': 'echo "cost: $(( $(cat src/a) + $(cat src/b) ))"',
    'src/a': '100',
    'src/b': '100',
  });
  const edits = [{ 'src/a': '50' }, { 'src/b': '70' }, { 'src/c': '' }];
  const turns = edits.flatMap((write, index) => [
    [`hypothesize ${index + 1}`, { reply: { hypothesis: `Idea ${index + 1}`, prediction: 'Cheaper' } }],
    [`experiment ${index + 1}`, { write }],
  ]);
  project.script(Object.fromEntries(turns));
  const { json } = await project.belay('research', 'cheap');
  expect([json.status, json.experiments.map(({ verdict }) => verdict)]).toEqual(['ready', ['keep', 'keep', 'discard']]);
  const rows = readLines(json.ledger);
  expect(rows.findLast(({ gate }) => gate === 'final-comparison').facts.comparison).toMatchObject({ best: 120 });
  expect(rows.some(({ lane, gate }) => lane === 1 && gate === 'measure')).toBe(true);
  expect((await project.belay('merge', json.id)).exitCode).toBe(0);
  expect([project.read('src/a'), project.read('src/b')]).toEqual(['50', '70']);
});

test('OpenCode orders a silent plan, and then works in two lanes under one budget', slow, async () => {
  await using project = shellProject({ 'belay.toml': 'lanes = 2', [planPath]: planNeeding(null, null) });
  let release;
  const bothAsked = new Promise((resolve) => (release = resolve));
  const asked = new Set();
  await project.useOpenCode(async ({ step, task }) => {
    if (step === 'order') return [{ write: 'stray.txt', content: 'x' }, { say: '{"needs": {"1": [], "2": []}}' }];
    if (asked.add(task).size === 2) release();
    await bothAsked;
    const [write, content] =
      step === 'red' ? [`test/m${task}.test.js`, testFor(`m${task}`)] : [`src/m${task}.js`, sourceFor(`m${task}`)];
    return [{ write, content, tokens: step === 'red' ? 600_000 : 1 }];
  });
  project.write({ 'belay.toml': `${project.read('belay.toml')}\n[limits]\ntokens = 1_000_000` });
  // Neither lane has spent the limit alone.
  const spent = await project.run();
  expect([spent.json.signal, count(spent.rows, 'turn_started', 'green') < 2]).toEqual(['budget', true]);
  const { proofs, json } = await project.run('--resume');
  expect([proofs, existsSync(join(json.workspace, 'stray.txt'))]).toEqual([['proven', 'proven'], false]);
});

test('lanes stay within [night] parallel', slow, async () => {
  await using project = shellProject({ 'belay.toml': 'lanes = 3', [planPath]: planNeeding('none', 'none') });
  project.configure({ night: { parallel: 1 } });
  project.script(honestTasks(1, 2));
  const { proofs, rows, stderr } = await project.run();
  expect([proofs, rows.filter(({ lane }) => lane)]).toEqual([['proven', 'proven'], []]);
  expect(stderr).toContain('`[night] parallel` lets this machine run 1 at a time');
});

/** Leaves tasks 1 and 2 in the middle of their green turns, in two lanes, with task 3 committed by a third. */
async function leaveAtWork(project: Project) {
  const script = honestTasks(1, 2, 3);
  for (const id of [1, 2]) script[`green ${id}`].hang = true;
  project.script(script);
  const started = await start(project);
  await started.until((rows) => count(rows, 'turn_started', 'green') === 3 && count(rows, 'tasks_finished') === 1);
  const { workspace: first } = readLines(started.ledger)[0];
  const { workspace } = readLines(started.ledger).find(({ type, lane }) => type === 'lane_opened' && lane === 1);
  for (const [folder, name] of [
    [first, 'm1.js'],
    [workspace, 'm2.js'],
  ])
    await whenTrue(join(folder, 'src'), () => existsSync(join(folder, 'src', name)));
  project.script({ green: { say: 'It is all there.' } });
  return { ...started, workspace };
}

const threeLanes = () => shellProject({ 'belay.toml': 'lanes = 3', [planPath]: planNeeding('none', 'none', 'none') });

test('discarding a campaign that was killed keeps the work of every lane', slow, async () => {
  await using project = threeLanes();
  const { runner, id } = await leaveAtWork(project);
  runner.kill('SIGKILL');
  await runner;
  expect((await project.belay('discard', id)).exitCode).toBe(0);
  expect(project.git('show', `refs/belay/${id}/unfinished:src/m1.js`)).toBe(sourceFor('m1').trim());
  expect(project.git('show', `refs/belay/${id}/unfinished-lane-2:src/m2.js`)).toBe(sourceFor('m2').trim());
});

test('every lane’s work survives the deletion of all workspaces, and a commit by hand', slow, async () => {
  await using project = threeLanes();
  const { id, workspace } = await leaveAtWork(project);
  await project.belay('stop', id);
  await project.belay('review', id);
  project.git('switch', '--quiet', 'autodev/maths');
  project.commit({ 'mine.txt': 'Mine' });
  project.git('switch', '--quiet', 'trunk');
  rmSync(dirname(workspace), { recursive: true });
  const { proofs, rows } = await project.run('--resume');
  expect([proofs, count(rows, 'turn_started', 'red')]).toEqual([Array(3).fill('proven'), 3]);
  expect((await project.belay('merge', id)).exitCode).toBe(0);
  expect([project.read('mine.txt'), project.read('src/m1.js'), project.read('src/m2.js')]).toEqual([
    'Mine',
    sourceFor('m1'),
    sourceFor('m2'),
  ]);
});

test('a large file that one lane adds reaches the other lanes and the merge', slow, async () => {
  await using project = shellProject({
    'belay.toml': 'lanes = 2\nchecks = ["! grep -rl --include=*.bin oid ."]',
    [planPath]: planNeeding('none', 'none'),
  });
  project.git('lfs', 'install');
  project.git('lfs', 'track', '*.bin');
  project.commit({});
  const script = honestTasks(1, 2);
  for (const id of [1, 2]) script[`green ${id}`].write[`m${id}.bin`] = `The bytes of ${id}`;
  project.script(script);
  const { json, proofs, rows } = await project.run();
  expect([proofs, count(rows, 'rebased'), count(rows, 'lane_opened')]).toEqual([['proven', 'proven'], 1, 1]);
  expect((await project.belay('merge', json.id)).exitCode).toBe(0);
  expect([project.read('m1.bin'), project.read('m2.bin')]).toEqual(['The bytes of 1', 'The bytes of 2']);
});
