import fc from 'fast-check';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { knowledgeFolder } from '#main/runtime/memory/folder.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { honestTasks, hopeless, planNeeding } from '../../../e2e/support/lanes.ts';
import { planPath, sourceFor, testFor } from '../../../e2e/support/starter-files.ts';

const project = (settings: string, needs: (string | null)[], files = {}) =>
  new MemoryCampaign({ 'belay.toml': settings, [planPath]: planNeeding(...needs), ...files });

/** Resolves once the campaign has written `count` rows that match. */
function whenRows(campaign: MemoryCampaign, matches: (row) => boolean, count = 1) {
  let resolve;
  const promise = new Promise((it) => (resolve = it));
  const earlier = campaign.onRow;
  campaign.onRow = (row) => {
    earlier(row);
    if (matches(row) && --count === 0) resolve();
  };
  return () => promise;
}

const turnBegins = (step: string) => (row) => row.type === 'turn_started' && row.step === step;
const finishes = (task: string) => (row) => row.type === 'tasks_finished' && row.tasks.includes(task);
const lanesOf = (rows) => [...new Set(rows.map(({ lane = 0 }) => lane))];
const gatesOf = (receipts, task: string) =>
  receipts.flatMap(({ subject, gate, verdict }) => (subject === task ? `${gate} ${verdict}` : []));

function mostAtOnce(rows) {
  let open = 0;
  return Math.max(...rows.map(({ type }) => (open += type === 'turn_started' ? 1 : type === 'turn_ended' ? -1 : 0)));
}

/** Task `id` also adds a line to a file that the others add to, and mends any conflict there. */
const sharing = (id: number) => ({
  ...honestTasks(id),
  [`green ${id}`]: {
    when: (files) => {
      const lines = `${files['list.txt']}\nm${id}`.split('\n').filter((line) => /^m\d/.test(line));
      const list = `${[...new Set(lines)].toSorted().join('\n')}\n`;
      return { write: { [`src/m${id}.js`]: sourceFor(`m${id}`), 'list.txt': list } };
    },
  },
});

test('independent tasks run at once, and each is judged on the tip and becomes one commit', async () => {
  using campaign = project('lanes = 3', ['none', 'none', 'none', '1, 2, 3']);
  const until = whenRows(campaign, turnBegins('red'), 3);
  const script = honestTasks(1, 2, 3, 4);
  for (const id of [1, 2, 3]) script[`red ${id}`].until = until;
  campaign.script(script);
  const { status, proofs, rows, ofType, state, tip } = await campaign.run();
  expect([status, proofs, mostAtOnce(rows)]).toEqual(['ready', Array(4).fill('proven'), 3]);
  const { git } = campaign.workspace;
  expect(git.refs.get('refs/heads/autodev/maths')).toBe(state.head.commit);
  let parent = state.start.base_commit;
  for (const { commit } of state.commits) {
    const { id } = state.work.tasks.find((task) => task.commit === commit);
    const judged = ofType('receipt').findLast(({ subject, gate }) => subject === id && gate === 'green').tree;
    expect(git.object(commit).parents).toEqual([parent]);
    expect((await git.diff(parent, commit)).map(({ path }) => path)).toEqual([
      planPath,
      `src/m${id}.js`,
      `test/m${id}.test.js`,
    ]);
    expect(git.writeTree({ ...git.filesOf(commit), [planPath]: git.filesOf(parent)[planPath] })).toBe(judged);
    parent = commit;
  }
  expect([state.commits.length, tip[planPath].match(/\[x\]/g).length]).toEqual([4, 4]);
  expect(campaign.workspace.files).toEqual(tip);
  expect(campaign.agent.prompts.find((it) => it.includes('Task: 3'))).toMatch(
    /Other agents.*- 1: Add m1\n- 2: Add m2/s,
  );
});

test('a silent plan is ordered first, and with no usable answer it runs in order in one lane', async () => {
  using campaign = project('lanes = 3', [null, null, null]);
  campaign.script(honestTasks(1, 2, 3));
  const { status, places, rows } = await campaign.run();
  expect([status, lanesOf(rows)]).toEqual(['ready', [0]]);
  expect(places.join()).toBe('order 0 1,red 1 1,green 1 1,red 2 1,green 2 1,red 3 1,green 3 1');

  campaign.script({ ...honestTasks(1, 2, 3), order: { reply: { needs: { 1: [], 2: [], 3: ['1'] } } } });
  const ordered = await campaign.run();
  expect([ordered.status, lanesOf(ordered.rows)]).toEqual(['ready', [0, 1]]);
});

test('lanes take no more slots than the machine has, and give them all back', async () => {
  using campaign = project('lanes = 4', Array(5).fill('none'));
  campaign.freeSlots = 1;
  const until = whenRows(campaign, turnBegins('red'), 2);
  const script = honestTasks(1, 2, 3, 4, 5);
  for (const id of [1, 2, 3, 4, 5]) script[`red ${id}`].until = until;
  campaign.script(script);
  const { status, rows } = await campaign.run();
  expect([status, mostAtOnce(rows), campaign.freeSlots]).toEqual(['ready', 2, 1]);
});

test('a conflict goes back to its lane at no cost, and cannot pass with its markers in', async () => {
  using campaign = project('lanes = 2', ['none', 'none'], { 'list.txt': '' });
  const script = { ...sharing(1), ...sharing(2), 'green 2 2': { write: { 'other.txt': '' } } };
  script['red 2'].until = whenRows(campaign, finishes('1'));
  campaign.script(script);
  const { proofs, tip, ofType, state } = await campaign.run();
  expect([proofs, tip['list.txt'], state.commits.length]).toEqual([['proven', 'proven'], 'm1\nm2\n', 2]);
  expect(ofType('step_failed').map(({ lane, reason, counted }) => [lane, reason, counted])).toEqual([
    [1, expect.stringContaining('These conflict: list.txt'), false],
    [1, 'Conflict markers are left in list.txt.', true],
  ]);
  expect(campaign.agent.prompts.find((it) => it.includes('Task: 2 | Attempt: 2'))).toContain('These conflict');
});

test('work that passes alone and fails on the tip goes back to its lane, and never reaches the branch', async () => {
  using campaign = project('lanes = 2\nchecks = ["clash"]', ['none', 'none']);
  const script = honestTasks(1, 2);
  script['red 2'].until = whenRows(campaign, finishes('1'));
  script['green 2 1'] = { write: { 'src/m2.js': sourceFor('m2'), flag: '' } };
  script['green 2 2'] = { write: { flag: null } };
  campaign.executor.programs.clash = (files) => ({ exitCode: 'flag' in files && 'src/m1.js' in files ? 1 : 0 });
  campaign.script(script);
  const { proofs, ofType, tip } = await campaign.run();
  expect([proofs, 'flag' in tip]).toEqual([['proven', 'proven'], false]);
  expect(gatesOf(ofType('receipt'), '2')).toEqual(['red pass', 'green pass', 'green fail', 'green pass']);
  expect(ofType('step_failed')).toMatchObject([
    { counted: false, reason: expect.stringContaining('joined the branch') },
  ]);
});

test('the mutants and the second opinion are not repeated for a change that joins untouched', async () => {
  using campaign = project('lanes = 2', ['none', 'none']);
  campaign.proveFully();
  const review = { reply: { criteria: [{ text: 'It works', met: true, test: 'works' }], findings: [] } };
  const script = { ...honestTasks(1, 2), review };
  script['red 2'].until = whenRows(campaign, finishes('1'));
  campaign.script(script);
  const { proofs, ofType, places, state } = await campaign.run();
  expect(gatesOf(ofType('receipt'), '2')).toEqual(['red pass', 'green pass', 'mutants pass', 'green pass']);
  expect([proofs, places.filter((it) => it.startsWith('review 2')).length]).toEqual([['proven', 'proven'], 1]);
  const { mutation, opinion } = state.work.tasks[1].evidence;
  expect([mutation.mutants.length > 0, opinion.criteria.length]).toEqual([true, 1]);
});

test('tests that another lane has added are not missed where quick_test decides', async () => {
  using campaign = project('lanes = 2\nquick_test = "node --test $BELAY_CHANGED"', ['none', 'none']);
  const script = honestTasks(1, 2);
  script['red 2'].until = whenRows(campaign, finishes('1'));
  script['green 2'].write['package.json'] =
    '{ "type": "module", "scripts": { "test": "node --test" }, "private": true }\n';
  campaign.script(script);
  const { status, failures, state } = await campaign.run();
  expect([status, failures, state.work.tasks.flatMap(({ evidence }) => evidence.doubts)]).toEqual(['ready', [], []]);
});

test('tests that only later tasks can pass make their task wait until it can run alone', async () => {
  using campaign = project('lanes = 2', ['none', 'none', '1, 2']);
  const until = whenRows(campaign, turnBegins('red'), 2);
  const red = (name: string) => ({
    write: { [`test/${name}.test.js`]: testFor(name) },
    reply: { through: '3' },
    until,
  });
  campaign.script({
    'red 1': red('a'),
    'red 2': red('b'),
    'green 2': { write: red('b').write },
    'green 3': { write: { 'src/a.js': sourceFor('a'), 'src/b.js': sourceFor('b') } },
  });
  const { status, proofs, failures, state } = await campaign.run();
  expect([status, proofs, failures, state.commits.length]).toEqual(['ready', Array(3).fill('proven'), [], 1]);
});

test('the lanes share one budget, even in the middle of their turns', async () => {
  using campaign = project('lanes = 2\n[limits]\nusd = 10', ['none', 'none', 'none']);
  const script = honestTasks(1, 2, 3);
  const both = whenRows(campaign, turnBegins('red'), 2);
  let left;
  script['red 1'] = { ...script['red 1'], usd: 4, until: both };
  script['red 2'] = { ...script['red 2'], usd: 7, until: async () => (left = campaign.agent.allowances[1].usd) };
  campaign.script(script);
  const { signal, places, spend } = await campaign.run();
  expect([signal, places, spend.usd, left]).toEqual(['budget', ['red 1 1', 'red 2 1'], 11, 6]);
});

test('a hint reaches every lane that is at work, once', async () => {
  using campaign = project('lanes = 2', ['none', 'none']);
  const script = honestTasks(1, 2);
  script['red 1'].until = script['red 2'].until = () => new Promise(() => {});
  campaign.script(script);
  void whenRows(campaign, turnBegins('red'), 2)().then(() => campaign.stop());
  expect((await campaign.run()).status).toBe('stopped');
  campaign.script(honestTasks(1, 2));
  await campaign.resume((ledger) => ledger.append({ type: 'hint', text: 'Mind the gap' }));
  const told = campaign.agent.prompts.filter((it) => it.includes('Mind the gap'));
  expect(told.map((it) => /Step: \w+ \| Task: \d/.exec(it)[0]).toSorted()).toEqual([
    'Step: red | Task: 1',
    'Step: red | Task: 2',
  ]);
});

test.each([
  ['with fewer lanes', (campaign) => campaign.write({ 'belay.toml': 'lanes = 1' })],
  ['with no slot to spare', (campaign) => (campaign.freeSlots = 0)],
  ['with a lane’s workspace deleted', (campaign) => campaign.workspaces.delete('/workspace-2')],
  ['with another test command', (campaign) => campaign.write({ 'belay.toml': 'lanes = 3\ntest = "node --test"' })],
])('a stopped campaign keeps every lane’s work, and goes on %s', async (_, change) => {
  using campaign = project('lanes = 3', ['none', 'none', 'none']);
  const script = honestTasks(1, 2, 3);
  script['green 1'].until = script['green 2'].until = () => new Promise(() => {});
  const both = [whenRows(campaign, turnBegins('green'), 3)(), whenRows(campaign, finishes('3'))()];
  void Promise.all(both).then(() => campaign.stop());
  campaign.script(script);
  expect((await campaign.run()).proofs).toEqual([null, null, 'proven']);
  change(campaign);
  campaign.script({ green: { say: 'It is all there.' } });
  const { status, proofs, failures } = await campaign.resume();
  expect([status, proofs, failures]).toEqual(['ready', Array(3).fill('proven'), []]);
});

test('an agent that cannot go on ends every lane, and the report is about its task', async () => {
  using campaign = project('lanes = 2', ['none', 'none']);
  const script = { ...honestTasks(1), 'red 2': { failure: { kind: 'login', message: 'No key' } } };
  script['red 1'].until = () => new Promise(() => {});
  campaign.script(script);
  const { signal, reportText, ofType } = await campaign.run();
  expect([signal, ofType('turn_ended').at(-1).outcome]).toEqual(['agent_error', 'cancelled']);
  expect(reportText).toContain('- Task: 2, Add m2');
  expect(campaign.workspace.files).toHaveProperty(['test/m1.test.js']);
});

const research = (settings: string) =>
  new MemoryCampaign({
    'belay.toml': `lanes = 3\ntest = "true"\n[research.cheap]\ngoal = "Cheap"\nmeasure = "bench"\nmetric = "cost"\ndirection = "lower"\neditable = ["src"]\n${settings}`,
    'src/a': '100',
    'src/b': '100',
    'src/c': '100',
  });
const cheap = { mode: 'autoresearch', track: 'cheap' };
const costs = (files) => ({
  output: `cost: ${['a', 'b', 'c'].reduce((sum, it) => sum + Number(files[`src/${it}`]), 0)}\n`,
});
const trying = (id: number, write: object) => ({
  [`hypothesize ${id}`]: { reply: { hypothesis: `Idea ${id}`, prediction: 'Cheaper' } },
  [`experiment ${id}`]: { write },
});

test('experiments overlap, measurements do not, and a candidate is measured on top of another lane’s keep', async () => {
  using campaign = research('experiments = 4\nrepeats = 3');
  let measuring = 0;
  let most = 0;
  campaign.executor.programs.bench = (files) => {
    most = Math.max(most, ++measuring);
    queueMicrotask(() => measuring--);
    return costs(files);
  };
  const script = {
    ...trying(1, { 'src/a': '50' }),
    ...trying(2, { 'src/b': '80' }),
    ...trying(3, { 'src/a': '70' }),
    ...trying(4, { 'src/c': '120' }),
  };
  script['experiment 1'].until = whenRows(campaign, turnBegins('experiment'), 3);
  script['hypothesize 2 1'] = {
    ...script['hypothesize 1'],
    until: whenRows(campaign, ({ type }) => type === 'hypothesis_set'),
  };
  script['hypothesize 3'].until = script['hypothesize 2 1'].until;
  script['experiment 2'].until = script['experiment 3'].until = whenRows(campaign, ({ type }) => type === 'committed');
  campaign.script(script);
  const { status, experiments, tip, rows, ofType, state } = await campaign.run(cheap);
  expect([status, mostAtOnce(rows), most, state.commits.length]).toEqual(['ready', 3, 1, 2]);
  expect(experiments.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual([
    '1 keep',
    '2 keep',
    '3 discard',
    '4 discard',
  ]);
  expect([experiments[1].value, tip['src/a'], tip['src/b']]).toEqual([230, '50', '80']);
  expect(ofType('sent_back').map(({ experiment, reason, counted }) => [experiment, reason, counted])).toEqual([
    ['2', expect.stringContaining('repeats experiment 1, which another agent is running'), true],
    ['3', expect.stringContaining('These conflict: src/a'), false],
  ]);
  expect(campaign.agent.prompts.find((it) => it.includes('hypothesize | Task: 2 | Attempt: 2'))).toMatch(
    /Being tried right now.*1\. Idea 1/s,
  );
  for (const { ref } of state.research.experiments.slice(2)) expect(await campaign.workspace.git.has(ref)).toBe(true);
});

test('a research whose budget runs out in several lanes still closes on the tip', async () => {
  using campaign = research('experiments = 9\nrepeats = 3\n[limits]\nusd = 5');
  campaign.executor.programs.bench = costs;
  const script = { ...trying(1, {}), ...trying(2, { 'src/b': '80' }), ...trying(3, {}) };
  const until = whenRows(campaign, ({ type }) => type === 'committed');
  for (const id of [1, 3]) script[`hypothesize ${id}`].until = until;
  script['hypothesize 1'].usd = 3;
  script['hypothesize 3'].usd = 1;
  script['experiment 1'].usd = script['experiment 3'].usd = script['hypothesize 2'].usd = 0.5;
  script.hypothesize = { usd: 1 };
  campaign.script(script);
  const { signal, state } = await campaign.run(cheap);
  expect([signal, state.verdicts['final-comparison'].facts.comparison.gain]).toEqual(['budget', 20]);
});

test('the other lanes wait while a benchmark is drafted and approved', async () => {
  using campaign = research('');
  campaign.executor.programs.bench = costs;
  const reply = { measure: 'bench', metric: 'cost', direction: 'lower', editable: ['src'] };
  campaign.script({ benchmark: { write: { 'bench.txt': '' }, reply } });
  const { status, rows } = await campaign.run({ mode: 'autoresearch', goal: 'Cheaper' });
  expect([status, lanesOf(rows)]).toEqual(['waiting', [0]]);
});

/** What a person would find. The order of the commits depends on which lane is quicker, and is no part of it. */
const findings = ({ status, signal, reason, proofs, experiments, tip, state }) => ({
  status,
  signal,
  reason,
  proofs,
  verdicts: experiments.map(({ id, verdict }) => [id, verdict]),
  tip,
  commits: state.commits.map(({ subject }) => subject).toSorted(),
});

/** Runs a campaign, then resumes it from every `stride`th row, with each lane's files as they were just then. */
async function resumeEverywhere(campaign: MemoryCampaign, request: object | undefined, offset: number, stride: number) {
  const moments = [];
  campaign.onRow = ({ seq }) =>
    moments.push({ seq, lanes: [...campaign.workspaces.values()].map((it) => [it, it.files]) });
  const first = await campaign.run(request);
  campaign.onRow = () => {};
  const lines = readFileSync(campaign.files.ledger, 'utf8').split('\n');
  for (const { seq, lanes } of moments.slice(0, -1).filter((_, index) => index % stride === offset % stride)) {
    writeFileSync(campaign.files.ledger, `${lines.slice(0, seq).join('\n')}\n${lines[seq].slice(0, 30)}`);
    campaign.workspaces.clear();
    for (const [workspace, files] of lanes)
      campaign.workspaces.set(workspace.path, Object.assign(workspace, { files }));
    rmSync(knowledgeFolder(campaign.repo), { recursive: true, force: true });
    expect(findings(await campaign.resume()), `Resumed after ${lines[seq - 1].slice(0, 200)}`).toEqual(findings(first));
  }
  return first;
}

const ways = {
  honest: honestTasks,
  sharing,
  hopeless,
  blocked: (id) => ({ [`red ${id}`]: { write: { [`half${id}.txt`]: 'Half' }, reply: { blocked: 'Which?' } } }),
  'with no change': (id) => ({ [`red ${id}`]: { reply: { no_change: 'It is there' } } }),
};

test('lanes that are killed at any row resume to the same result', { timeout: 300_000 }, async () => {
  const task = fc.record({
    way: fc.constantFrom(...Object.keys(ways)),
    needsPrevious: fc.boolean(),
    // How many promises its turns take, which decides how the lanes interleave.
    slowness: fc.nat(300),
  });
  const plans = fc.array(task, { minLength: 3, maxLength: 4 }).filter((plan) =>
    // A third of these ends the campaign at once, wherever the other lanes have got to.
    ['hopeless', 'blocked'].every((way) => plan.filter((it) => it.way === way).length < 3),
  );
  const property = fc.asyncProperty(plans, fc.nat(), fc.constant(5), async (plan, offset, stride) => {
    const needs = plan.map(({ needsPrevious }, index) => (needsPrevious && index > 0 ? String(index) : 'none'));
    using campaign = project('lanes = 3', needs, { 'list.txt': '' });
    const turns = plan.flatMap(({ way, slowness }, index) => {
      const until = async () => {
        for (let tick = 0; tick < slowness; tick++) await Promise.resolve();
      };
      return Object.entries(ways[way](index + 1)).map(([key, turn]) => [key, { ...turn, until }]);
    });
    campaign.script(Object.fromEntries(turns));
    const { proofs } = await resumeEverywhere(campaign, undefined, offset, stride);
    const sure = plan.flatMap(({ way }, index) => (needs[index] === 'none' && /honest|sharing/.test(way) ? index : []));
    expect(sure.filter((index) => proofs[index] !== 'proven')).toEqual([]);
  });
  const free = (way: string) => ({ way, needsPrevious: false, slowness: 0 });
  const examples = [[[free('sharing'), free('hopeless'), free('sharing')], 0, 1]];
  const numRuns = Number(process.env.BELAY_LANE_RUNS ?? 3);
  await fc.assert(property, { seed: 17, numRuns, examples, endOnFailure: true });
});

test('so do the lanes of a research', { timeout: 300_000 }, async () => {
  using campaign = research('experiments = 3\nrepeats = 1');
  campaign.executor.programs.bench = costs;
  campaign.script({
    ...trying(1, { 'src/a': '50' }),
    ...trying(2, { 'src/b': '120' }),
    ...trying(3, { 'src/c': '70' }),
  });
  const { verdicts } = await resumeEverywhere(campaign, cheap, 0, process.env.BELAY_LANE_RUNS ? 1 : 7);
  expect(verdicts).toEqual(['keep', 'discard', 'keep']);
});
