import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Project } from '../support/project.ts';
import { costing, experiments, research, researchProject } from '../support/research.ts';
import { honest } from '../support/starter-files.ts';
import { activeJobs, onCluster, setPartition, slurm } from './cluster.ts';

const soon = { timeout: 120_000 };

test('a research on a real training script keeps the gain, and not a change that does nothing', async () => {
  const trying = (changes, more = {}) => ({
    write: { 'src/settings.json': JSON.stringify({ hidden: 16, rate: 0.002, epochs: 20, ...changes }), ...more },
  });
  await using project = researchProject(
    { measure: 'python3 train.py', metric: 'loss', experiments: 3 },
    { 'train.py': readFileSync(join(import.meta.dirname, 'train.py'), 'utf8'), ...trying({}).write },
  );
  const { calls } = onCluster(project);
  project.script(experiments(trying({}, { 'src/notes': 'Tidy' }), trying({ rate: 0.05 }), trying({ epochs: 1 })));
  const { json, verdicts, rows, measurements } = await research(project);
  expect([json.status, verdicts]).toEqual(['ready', ['discard', 'keep', 'discard']]);
  expect(json.reason).toMatch(/^A proven gain: loss went from/);
  expect(new Set(measurements.map(({ value }) => value)).size).toBe(measurements.length);
  const jobsOf = (subject) =>
    new Set(rows.flatMap((row) => (row.subject === subject && row.facts?.measurement?.slurm.job) || []));
  expect(['baseline', '1', '2', '3', 'final-comparison'].map((subject) => jobsOf(subject).size)).toEqual([
    1, 1, 1, 1, 1,
  ]);
  expect([calls('sbatch'), await activeJobs()]).toEqual([5, []]);
  expect(calls('squeue')).toBeLessThanOrEqual(1 + json.elapsed_ms / 5000);
});

test('a job is sandboxed, has the GPU that Slurm gave it, and gets no variable that was not granted', async () => {
  const script = `
    test ! -e "$(cat "$CONTROL/private")" && test -z "$API_KEY" && ! sbatch --wrap true 2>/dev/null || exit 1
    ! touch "$CONTROL/written" 2>/dev/null && test -c /dev/nvidia0 && test -c /dev/nvidiactl || exit 2
    echo cost: $((10 + CUDA_VISIBLE_DEVICES))`;
  await using project = researchProject({ experiments: 1, repeats: 1 }, { 'bench.sh': script });
  const comment = `--comment=$(touch ${project.folder}/ran); 'two words'`;
  const { tell } = onCluster(project, { args: ['--gres', 'gpu:1', comment] });
  tell('private', join(project.home, '.gitconfig'));
  Object.assign(project.env, { API_KEY: 'dummy', CUDA_VISIBLE_DEVICES: '7' });
  project.script(experiments(costing(1)));
  const { measurements } = await research(project);
  expect(measurements).toMatchObject(Array(2).fill({ value: 10, slurm: { node: 'n4' } }));
  expect(await slurm('scontrol', 'show', 'job', measurements[0].slurm.job)).toContain(comment.replace('--c', 'C'));
  expect(existsSync(join(project.folder, 'ran'))).toBe(false);
});

test('a faster node is not taken for a gain', async () => {
  const script = 'test ! -e /dev/nvidia0 && echo cost: $((100 - 10 * ${SLURMD_NODENAME#n}))';
  for (const repeats of [1, 12]) {
    await using project = researchProject({ experiments: 1, repeats }, { 'bench.sh': script });
    const { rows } = onCluster(project);
    const drained = (state) => slurm('scontrol', 'update', 'NodeName=n1', `State=${state}`, 'Reason=test');
    project.script(experiments({ write: { 'src/nothing': '' }, wait: join(project.folder, 'script', 'go') }));
    const running = research(project);
    await expect.poll(() => rows().some(({ step }) => step === 'experiment'), soon).toBe(true);
    await drained('DRAIN');
    project.write({ [join(project.folder, 'script', 'go')]: '' });
    const { verdicts, measurements } = await running.finally(() => drained('RESUME'));
    expect([verdicts, measurements[0].value, measurements.at(-1).value]).toEqual([['discard'], 90, 80]);
    await expect.poll(() => slurm('sinfo', '-h', '-p', 'usual', '-o', '%D%T'), soon).toBe('4idle');
  }
});

test('a wait in the queue shows with its reason, and counts towards no limit', async () => {
  const limits = { limits: { command_minutes: 0.05 }, failcount: { no_progress_minutes: 0.05 } };
  await using project = researchProject({ experiments: 1, repeats: 1 }, {}, limits);
  const { news } = onCluster(project, { args: ['--begin=now+8'] });
  project.script(experiments(costing(200)));
  const running = research(project);
  await expect.poll(() => news('queued'), soon).toMatchObject([{ detail: 'BeginTime' }]);
  const [{ id, slurm_queue }] = (await project.belay('status')).json;
  expect(slurm_queue).toEqual([{ job: news('queued')[0].job, reason: 'BeginTime' }]);
  expect((await project.spawn('status', id)).stdout).toMatch(
    /^Slurm job \d+ is waiting in the queue: BeginTime, for \d+ s/m,
  );
  const { json, verdicts, rows } = await running;
  expect([json.status, verdicts, json.slurm_queue]).toEqual(['ready', ['discard'], undefined]);
  const waits = rows.filter(({ gate }) => gate === 'measure');
  expect(waits[1].duration_ms).toBeLessThan(Date.parse(waits[1].at) - Date.parse(waits[0].at) - 6000);
});

test('tests run there if asked, through a proof and a merge', async () => {
  await using project = new Project({ 'belay.toml': 'checks = ["test -n \\"$SLURM_JOB_ID\\""]' });
  onCluster(project, { jobs: ['tests'] }, { proof: { mutants: 2, second_opinion: false } });
  project.script(honest(1, 'one'));
  const { json, proofs } = await project.run();
  expect([json.status, proofs]).toEqual(['ready', ['proven']]);
  project.commit({ 'news.txt': 'The base has moved.' });
  expect((await project.belay('merge', json.id)).json.status).toBe('merged');
  expect((await project.belay('prove', 'HEAD^..HEAD')).json).toMatchObject([{ proof: 'proven' }]);
  expect(await activeJobs()).toEqual([]);
});

test('doctor sends one job, and a dry run measures there', async () => {
  await using project = researchProject({ measure: 'echo cost: ${SLURMD_NODENAME#n}' });
  const { calls } = onCluster(project, { jobs: ['measure', 'tests'], args: ['--gres=gpu:2'] });
  const { checks } = (await project.belay('doctor')).json;
  expect(checks.filter(({ name }) => name === 'slurm' || name === 'baseline')).toMatchObject([
    { state: 'ok', detail: expect.stringMatching(/^Job \d+ ran on n4.*GPU 0,1/) },
    { state: 'ok' },
  ]);
  expect(calls('sbatch')).toBe(1);
  expect((await project.belay('research', 'cheap', '--dry-run')).json.values).toEqual([4, 4, 4, 4, 4]);
  expect([calls('sbatch'), await activeJobs()]).toEqual([2, []]);
});

test.for([
  ['--partition=nowhere', /Slurm refused the job: .*nowhere.*Check `args`.*config.toml/],
  ['--no-such-option', /Slurm refused the job: .*no-such-option/],
  ['--time=61', /would never start job \d+: PartitionTimeLimit/],
])('%s is reported with its remedy', async ([argument, words]) => {
  await using project = researchProject();
  onCluster(project, { args: [argument] });
  const { json, measurements } = await research(project);
  expect([json.signal, json.reason, measurements]).toEqual(['environment', expect.stringMatching(words), []]);
  expect(await activeJobs()).toEqual([]);
});

test('a node that cannot sandbox runs nothing', async () => {
  await using project = researchProject({ measure: 'touch ran; echo cost: 1' });
  onCluster(project);
  const broken = `#!/bin/sh\n[ -z "$SLURM_JOB_ID" ] && exec /usr/bin/bwrap "$@"\necho 'No permissions to create a namespace' >&2; exit 1\n`;
  project.write({ [join(project.folder, 'bin', 'bwrap')]: broken });
  await slurm('chmod', '+x', join(project.folder, 'bin', 'bwrap'));
  const { json, measurements } = await research(project);
  expect([json.signal, measurements, existsSync(join(json.workspace, 'ran'))]).toEqual(['environment', [], false]);
  expect(json.reason).toMatch(/^On the Slurm node n\d: .*(sandbox|bubblewrap)/s);
});

test.for(['stop', 'stop after a kill', 'discard after a kill'])('%s cancels a waiting job', async (how) => {
  await using project = researchProject();
  const { news, rows } = onCluster(project);
  await setPartition('DOWN');
  onTestFinished(() => setPartition('UP'));
  const runner = project.spawn('research', 'cheap');
  await expect.poll(() => news('queued'), soon).toMatchObject([{ detail: 'PartitionDown' }]);
  if (how.includes('kill')) await (runner.kill('SIGKILL'), runner);
  expect(await activeJobs()).toHaveLength(1);
  expect((await project.belay(how.split(' ')[0], rows()[0].id)).exitCode).toBe(0);
  expect(await activeJobs()).toEqual([]);
  await runner;
});
