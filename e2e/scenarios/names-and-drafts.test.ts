import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { connectPage, servedBy } from '../support/panel.ts';
import { Project, readLines, whenAgentSays } from '../support/project.ts';
import { costing, experiments, spec } from '../support/research.ts';
import { planOf } from '../support/starter-files.ts';

const slow = { tags: 'slow' };
const quickly = { 'belay.toml': 'test = "true"' };
const drafting = { plan: { say: '- [ ] Add one' } };

test('goals with the same first words get a campaign each, and none takes a track’s name', slow, async () => {
  await using project = new Project({ ...quickly, 'specs/add-one/tasks.md': planOf('Add one') });
  project.script(drafting);
  const run = async (goal: string, ...flags: string[]) => (await project.belay('run', '--goal', goal, ...flags)).json;
  const [csv, pdf] = ['Let users export their reports as CSV', 'Let users export their reports as PDF'];
  const both = await Promise.all([run(csv), run(pdf)]);
  const stem = 'let-users-export-their-reports-as';
  expect(new Set(both.map(({ name }) => name))).toEqual(new Set([stem, `${stem}-2`]));
  expect((await run(pdf)).error.code).toBe('unfinished_campaign');
  expect([(await run(csv, '--resume')).id, (await run(pdf, '--resume')).id]).toEqual(both.map(({ id }) => id));
  expect((await run('Add one')).plan).toBe('specs/add-one-2/tasks.md');
});

test('tracks in folders of one name start together, and each resumes its own campaign', slow, async () => {
  const plans = ['specs/api/tasks.md', 'conductor/tracks/api/plan.md'];
  await using project = new Project({ ...quickly, ...Object.fromEntries(plans.map((it) => [it, planOf(it)])) });
  project.script({ red: { reply: { no_change: 'Nothing to do' } } });
  const { json } = await project.belay('run', ...plans);
  expect(json.map(({ name, plan, status }) => [name, plan, status])).toEqual([
    ['api', plans[0], 'gave_up'],
    ['api-2', plans[1], 'gave_up'],
  ]);
  expect((await project.belay('run', plans[1], '--resume')).json.id).toBe(json[1].id);
});

test('an edit that is refused leaves the agent’s draft as it was', slow, async () => {
  await using project = new Project(quickly);
  project.script(drafting);
  const { id, ledger } = (await project.belay('run', '--goal', 'Count')).json;
  await using panel = await servedBy(project.spawn('serve', '--json', '--port=0'));
  using page = await connectPage(panel);
  const before = project.read(ledger);
  for (const plan of ['Nothing', '', '- [ ] One\n'.repeat(5000), `- [ ] ${'é'.repeat(600_000)}`]) {
    const { problem } = await page.call('campaigns.approve', { id, plan });
    expect(problem.message).not.toContain('draft-plan.md');
  }
  expect([project.read(join(dirname(ledger), 'draft-plan.md')), project.read(ledger)]).toEqual([
    '- [ ] Add one\n',
    before,
  ]);
});

test.for(['edited', 'committed'])('a benchmark’s code that is %s by hand is what is approved', slow, async (how) => {
  await using project = new Project({ ...quickly, 'src/cost.sh': 'echo cost: 100\n' });
  const { goal, ...reply } = spec;
  project.script({
    benchmark: { write: { 'bench.sh': 'touch litter; . src/cost.sh\n' }, reply },
    ...experiments(costing(60)),
  });
  const { id, name, ledger, workspace } = (await project.belay('research', '--goal', goal)).json;
  const mine = '. src/cost.sh | sed s/$/0/\n';
  project.write({
    [join(workspace, 'bench.sh')]: mine,
    [join(dirname(ledger), 'draft-plan.md')]: stringify({ ...spec, experiments: 1, repeats: 1 }),
  });
  if (how === 'committed') project.git('-C', workspace, 'commit', '--all', '--message=Count in tenths');
  expect((await project.belay('approve', id)).json.reason).toContain('cost went from 1000 to 600');
  await project.belay('merge', id);
  expect([project.read('bench.sh'), project.git('ls-files', 'litter')]).toEqual([mine, '']);
  expect((await project.belay('research', name, '--dry-run')).json.level).toBe(600);
});

test('a hint that comes twice counts once, and a late Stop leaves a later run alone', slow, async () => {
  await using project = new Project(quickly);
  project.script({ red: { say: 'Thinking', hang: true } });
  const { json: campaign } = await project.run('--detach');
  const { id, ledger } = campaign;
  await whenAgentSays(campaign, 'Thinking');
  await using panel = await servedBy(project.spawn('serve', '--json', '--port=0'));
  using page = await connectPage(panel);
  const seen = readLines(ledger).at(-1).seq;
  for (const _ of [1, 2]) await page.call('campaigns.hint', { id, seen, text: 'Be brief' });
  expect(readLines(ledger).filter(({ type }) => type === 'hint')).toHaveLength(1);
  expect((await page.call('campaigns.stop', { id, seen })).value.status).toBe('stopped');
  await project.run('--resume', '--detach');
  expect((await page.call('campaigns.stop', { id, seen })).value.status).toBe('running');
});
