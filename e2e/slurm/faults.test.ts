import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Project } from '../support/project.ts';
import { costing, experiments, research, researchProject } from '../support/research.ts';
import { honest } from '../support/starter-files.ts';
import { activeJobs, onCluster, setPartition, slurm, startController, stopController } from './cluster.ts';

const soon = { timeout: 120_000 };

/** Its score is read as it begins. It leaves a file, so that a second try would fail on what the first had written. */
const held = `cost=$(cat "$CONTROL/cost"); test ! -e begun || exit 9; touch begun; echo cost: $cost
until test -e "$CONTROL/go"; do sleep 0.05; done; . ./src/marker.sh`;

/** A research whose one experiment is in the middle of a measurement, and stays there until it is told to go. */
async function midMeasurement(settings = {}) {
  const project = researchProject({ experiments: 1, repeats: 1 });
  onTestFinished(() => project[Symbol.asyncDispose]());
  const cluster = onCluster(project, settings);
  project.script(experiments({ write: { 'src/cost.sh': held, 'src/marker.sh': ':' } }));
  cluster.tell('cost', '150');
  const runner = project.spawn('research', 'cheap', '--json');
  const begun = join(`${project.repo}.belay`, 'w1', 'begun');
  await expect.poll(() => existsSync(begun) && cluster.news('running').length, soon).toBe(2);
  const { job, detail: node } = cluster.news('running')[1];
  const outcome = async (ended = runner) => {
    const { status, experiments: tried } = JSON.parse((await ended).stdout);
    expect(cluster.rows().filter(({ type }) => type === 'sent_back')).toEqual([]);
    return [status, ...tried.map(({ verdict, value }) => `${verdict} ${value}`)];
  };
  return { ...cluster, project, runner, job, node, outcome };
}

test.for(['is still running', 'has ended'])('a resume takes the result of a job that %s', async (when) => {
  const { project, runner, job, tell, news, calls, outcome } = await midMeasurement();
  await (runner.kill('SIGKILL'), runner);
  tell('cost', '999');
  if (when === 'has ended') {
    tell('go');
    // With no word from a runner, it gives its node back.
    await vi.waitUntil(async () => (await activeJobs()).length === 0, { ...soon, interval: 1000 });
  }
  const resumed = project.spawn('research', 'cheap', '--resume', '--json');
  await expect.poll(() => news('running')[2]?.job, soon).toBe(job);
  tell('go');
  expect(await outcome(resumed)).toEqual(['ready', 'discard 150']);
  expect([calls('sbatch'), await activeJobs()]).toEqual([2, []]);
});

test('a resume finds a waiting job whose number its runner never heard', async () => {
  await using project = researchProject({ experiments: 1, repeats: 1 });
  const { news, calls, rows } = onCluster(project);
  const sbatch = join(project.folder, 'bin', 'sbatch');
  const usual = project.read(sbatch);
  project.write({ [sbatch]: `${usual.replace('exec ', '')}kill -KILL $PPID\n` });
  project.script(experiments(costing(200)));
  await setPartition('DOWN');
  expect((await project.spawn('research', 'cheap')).signal).toBe('SIGKILL');
  project.write({ [sbatch]: usual });
  const resumed = research(project, '--resume');
  const [job] = await activeJobs();
  await expect
    .poll(() => news('queued'), soon)
    .toMatchObject([{ job }])
    .finally(() => setPartition('UP'));
  expect((await resumed).verdicts).toEqual(['discard']);
  expect([rows().find(({ facts }) => facts?.measurement).facts.measurement.slurm.job, calls('sbatch')]).toEqual([
    job,
    2,
  ]);
});

test('after a kill, a check still finds what the tests wrote', async () => {
  const waiting =
    'mkdir -p out; touch out/begun; until test -e "$CONTROL/go"; do sleep 0.05; done; touch out/covered; node --test';
  await using project = new Project({
    '.gitignore': 'out\n',
    'belay.toml': `setup = "rm -rf out"\ntest = '${waiting}'\nchecks = ["test -e out/covered"]`,
  });
  const { tell, news } = onCluster(project, { jobs: ['tests'] });
  project.script(honest(1, 'one'));
  const runner = project.spawn('run', 'maths');
  await expect.poll(() => existsSync(`${project.repo}.belay/w1/out/begun`), soon).toBe(true);
  await (runner.kill('SIGKILL'), runner);
  tell('go');
  const [job] = await activeJobs();
  const { json, rows } = await project.run('--resume');
  expect([json.status, rows.filter(({ verdict }) => verdict === 'fail')]).toEqual(['ready', []]);
  expect(new Set(news('running').flatMap((it) => (it.seq < rows.find(({ step }) => step).seq ? it.job : [])))).toEqual(
    new Set([job]),
  );
});

test('stop ends a running job', async () => {
  const { project, rows, runner } = await midMeasurement();
  await project.belay('stop', rows()[0].id);
  expect([JSON.parse((await runner).stdout).status, await activeJobs()]).toEqual(['stopped', []]);
});

const preempt = ({ node }) =>
  slurm('sbatch', '--partition=urgent', `--nodelist=${node}`, '--output=/dev/null', '--wrap=true');

test.for([
  ['a preemption', [], preempt, /preempted/],
  ['a preemption that requeues', ['--partition=requeued'], preempt, /requeued/],
  [
    'a failed node',
    ['--no-requeue'],
    async ({ node }) => {
      await slurm('scontrol', 'update', `NodeName=${node}`, 'State=DOWN', 'Reason=test');
      onTestFinished(() => slurm('scontrol', 'update', `NodeName=${node}`, 'State=RESUME'));
    },
    /node failed/,
  ],
  [
    'a suspension',
    [],
    async ({ job, news }) => {
      await slurm('scontrol', 'suspend', job);
      await expect.poll(() => news('queued').at(-1)?.detail, soon).toBe('suspended');
      await slurm('scontrol', 'resume', job);
    },
    /suspended/,
  ],
])('%s is tried again from clean files, and is no crash', async ([, args, fault, words]) => {
  const it = await midMeasurement({ args });
  it.tell('cost', '160');
  await fault(it);
  await expect.poll(() => it.news('lost'), soon).toMatchObject([{ job: it.job, detail: expect.stringMatching(words) }]);
  it.tell('go');
  expect(await it.outcome()).toEqual(['ready', 'discard 160']);
  expect(await activeJobs()).toEqual([]);
});

test('a controller that is down delays a submission, and does not disturb a running job', async () => {
  const { tell, rows, news, outcome } = await midMeasurement();
  await stopController();
  try {
    tell('go');
    await expect.poll(() => rows().some(({ type }) => type === 'experiment_judged'), soon).toBe(true);
    expect(await outcome()).toEqual(['ready', 'discard 150']);
    await using project = researchProject({ experiments: 1, repeats: 1 });
    const later = onCluster(project);
    project.script(experiments(costing(200)));
    const running = research(project);
    await expect.poll(() => later.news('queued')[0]?.detail, soon).toMatch(/Unable to contact/);
    await startController();
    expect([(await running).verdicts, news('lost'), later.news('lost')]).toEqual([['discard'], [], []]);
  } finally {
    await slurm('scontrol', 'ping').catch(startController);
  }
});

test('running out of memory or of time is a crash', async () => {
  await using project = researchProject({ experiments: 2, repeats: 1 }, {}, { limits: { command_minutes: 4 } });
  const { rows, news } = onCluster(project, { args: ['--mem=200', '--time=1'] });
  const running = (line) => ({ write: { 'src/cost.sh': `${line}; echo cost: 1` } });
  project.script({
    ...experiments(costing(200), costing(200)),
    'experiment 1': running(`python3 -c 'import time; held = b"x" * 300_000_000; time.sleep(30)'`),
    'experiment 2 1': running('sleep 200'),
  });
  const { verdicts } = await research(project);
  expect([verdicts, news('lost')]).toEqual([['crash', 'discard'], []]);
  expect(rows().flatMap(({ type, reason }) => (type === 'sent_back' ? reason : []))).toEqual(
    [/memory that Slurm gave/, /memory that Slurm gave/, /past its time limit/].map((words) =>
      expect.stringMatching(words),
    ),
  );
});

test('four lanes measure at once, share one query, and all rejoin their jobs after a kill', async () => {
  await using project = researchProject({ experiments: 4, repeats: 3 }, {}, { lanes: 4 });
  const { tell, news, calls, rows } = onCluster(project, {}, {}, { night: { parallel: 4 } });
  const waiting = (cost) => ({
    write: { 'src/cost.sh': `touch begun; until test -e "$CONTROL/go"; do sleep 0.05; done; echo cost: ${cost}` },
  });
  project.script(experiments(...[101, 102, 103, 104].map(waiting)));
  const began = Date.now();
  const runner = project.spawn('research', 'cheap');
  await expect
    .poll(() => [1, 2, 3, 4].every((it) => existsSync(`${project.repo}.belay/w${it}/begun`)), soon)
    .toBe(true);
  await (runner.kill('SIGKILL'), runner);
  const resumed = research(project, '--resume');
  const rejoined = () => news('running').filter(({ seq }) => seq > rows().find(({ type }) => type === 'resumed')?.seq);
  await expect.poll(() => new Set(rejoined().map(({ detail }) => detail)).size, soon).toBe(4);
  tell('go');
  const { json } = await resumed;
  expect(json.experiments.map(({ value }) => value)).toEqual([101, 102, 103, 104]);
  expect([json.status, calls('sbatch'), await activeJobs()]).toEqual(['ready', 5, []]);
  expect(calls('squeue')).toBeLessThanOrEqual(2 + (Date.now() - began) / 5000);
});
