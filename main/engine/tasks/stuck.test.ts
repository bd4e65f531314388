import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stoppedFlag } from '#main/system/store/campaign-files.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { honestTasks, hopeless, planNeeding } from '../../../e2e/support/lanes.ts';
import { planPath, sourceFor } from '../../../e2e/support/starter-files.ts';

const project = (...needs: (string | null)[]) => new MemoryCampaign({ [planPath]: planNeeding(...needs) });
const headings = (report: string) => report.match(/^## .*/gm);
const blocked = { reply: { blocked: 'Which unit?' } };

test('a stuck task stops only what needs it, and the campaign then gives up as it would have', async () => {
  using alone = project('none');
  alone.script(hopeless(1));
  const before = await alone.run();

  using campaign = project('none', '1', 'none', '2, 3');
  campaign.script({ ...honestTasks(2, 3, 4), ...hopeless(1) });
  const { status, signal, reason, failcount, proofs, places, tip, reportText, ofType } = await campaign.run();
  expect([status, signal, reason, failcount]).toEqual(['gave_up', 'green_phase', before.reason, before.failcount]);
  expect(proofs).toEqual([null, null, 'proven', null]);
  expect(places.join()).toBe('red 1 1,green 1 1,green 1 2,green 1 3,red 3 1,green 3 1');
  expect(Object.keys(tip).filter((path) => /m\d/.test(path))).toEqual(['src/m3.js', 'test/m3.test.js']);
  expect(existsSync(stoppedFlag(campaign.repo, 'maths'))).toBe(true);
  const [{ ref }] = ofType('parked');
  expect(campaign.workspace.git.filesOf(ref)['src/m1.js']).toContain('wrong');
  expect(headings(reportText)).toEqual(headings(before.reportText));
  for (const part of [
    '- Task: 1, Add m1',
    'No luck with 1',
    'Waiting for it: task 2, 4',
    '| Green phase failures | 3 |',
    ref,
  ])
    expect(reportText).toContain(part);

  // The tests that it wrote are back in place, on top of task 3.
  campaign.script({ ...honestTasks(2, 4), 'green 1': { write: { 'src/m1.js': sourceFor('m1') } } });
  const resumed = await campaign.resume();
  expect([resumed.status, resumed.proofs]).toEqual(['ready', Array(4).fill('proven')]);
  expect(resumed.places.slice(places.length, places.length + 2)).toEqual(['green 1 4', 'red 2 1']);
  expect(resumed.tip[planPath].match(/\[x\]/g)).toHaveLength(4);
});

test('with no independent task, the work stays in the workspace and nothing is parked', async () => {
  using campaign = project('none', '1', '2');
  campaign.script(hopeless(1));
  const { signal, ofType, reportText, places } = await campaign.run();
  expect([signal, ofType('parked'), places.length]).toEqual(['green_phase', [], 4]);
  expect(campaign.workspace.files['src/m1.js']).toContain('wrong');
  expect(reportText).toContain('Uncommitted work is kept in /workspace.');
});

test('the third stuck task ends the campaign at once', async () => {
  using campaign = project('none', 'none', 'none', 'none');
  campaign.script({ ...hopeless(1), ...hopeless(2), ...hopeless(3), ...honestTasks(4) });
  const { signal, reason, places } = await campaign.run();
  expect([signal, places.at(-1)]).toEqual(['green_phase', 'green 3 3']);
  expect(reason).toContain('Stuck as well: task 2, 3.');
});

test('where the plan is silent, the agent is asked once, and its edits and the hints are left out of it', async () => {
  using campaign = project(null, null, null, null);
  const order = { write: { 'stray.txt': '' }, reply: { needs: { 2: [1], 3: [] } } };
  campaign.script({ ...hopeless(1), ...hopeless(3), ...honestTasks(2, 4), order });
  const { proofs, places, tip, ofType } = await campaign.run();
  expect(proofs).toEqual([null, null, null, 'proven']);
  expect(places.filter((place) => place.startsWith('order'))).toEqual(['order 0 1']);
  const parked = campaign.workspace.git.filesOf(ofType('parked')[0].ref);
  expect(['stray.txt' in tip, 'stray.txt' in parked, 'src/m1.js' in parked]).toEqual([false, false, true]);
});

test.each([
  ['no answer', {}],
  ['another form', { reply: { needs: ['1'] } }],
  ['an unknown id', { reply: { needs: { 2: ['9'] } } }],
  ['a cycle', { reply: { needs: { 1: ['2'], 2: ['1'] } } }],
  ['an agent that fails', { failure: { kind: 'login', message: 'No key' } }],
  ['a turn that never ends', { hang: true }],
])('after %s to the order step, a stuck task ends the campaign with its work in place', async (_, order) => {
  using campaign = project(null, null);
  campaign.script({ ...hopeless(1), ...honestTasks(2), order });
  const { signal, proofs, ofType, reportText } = await campaign.run();
  expect([signal, proofs, ofType('ordered').map(({ needs }) => needs)]).toEqual(['green_phase', [null, null], [null]]);
  expect(campaign.workspace.files['src/m1.js']).toContain('wrong');
  expect(reportText).toContain('No luck with 1');
});

test('a task that has used up its time leaves the order step time of its own', async () => {
  using campaign = project(null, null);
  campaign.script({ 'red 1': { hang: true }, ...honestTasks(2), order: { takesMs: 60_000, reply: { needs: {} } } });
  const { signal, proofs } = await campaign.run();
  expect([signal, proofs]).toEqual(['no_progress', [null, 'proven']]);
});

test('a task that is known to need one with a question waits for it, and any other goes on', async () => {
  using campaign = project(null, '1', null, '2');
  campaign.script({ ...honestTasks(2, 3, 4), 'red 1': blocked });
  const { signal, proofs, reportText } = await campaign.run();
  expect([signal, proofs]).toEqual(['blocked', ['blocked', null, 'proven', null]]);
  expect(reportText).toContain('has a question: Which unit? Waiting for it: task 2, 4');
  campaign.script(honestTasks(1, 2, 4));
  expect((await campaign.resume()).proofs).toEqual(Array(4).fill('proven'));
});

test('a task that needs a later one is done after it, and a manual task holds nothing up', async () => {
  using campaign = new MemoryCampaign({
    [planPath]: '- [ ] One\n  - Needs: 3\n- [ ] Two\n- [ ] [manual] Look\n  - Needs: 2\n',
  });
  campaign.script(honestTasks(1, 2));
  const { status, places } = await campaign.run();
  expect([status, places]).toEqual(['ready', ['red 2 1', 'green 2 1', 'red 1 1', 'green 1 1']]);
});

test('each entry of escalate gets one fresh try, and is told what failed', async () => {
  using campaign = project('none', '1');
  campaign.script({ ...hopeless(1), ...honestTasks(2) });
  const second = campaign.addEscalation('second', hopeless(1));
  const third = campaign.addEscalation('third', {
    ...honestTasks(1),
    'red 1': { ...honestTasks(1)['red 1'], when: (files) => 'src/m1.js' in files && {} },
  });
  const { status, proofs, places, ofType } = await campaign.run();
  expect([status, proofs]).toEqual(['ready', ['proven', 'proven']]);
  expect([second.prompts.length, third.prompts.length, places.slice(-2)]).toEqual([4, 2, ['red 2 1', 'green 2 1']]);
  expect(third.prompts[0]).toMatch(/Another agent got stuck.*green step failed 3 times.*m1 works.*Step: red/s);
  expect(ofType('escalated').map(({ agent }) => agent)).toEqual(['second', 'third']);
  expect(ofType('parked').filter(({ ref }) => ref)).toHaveLength(2);
});

test('an entry of escalate that cannot run is passed over, and after the last the task is stuck', async () => {
  using campaign = project('none', 'none');
  campaign.script({ ...hopeless(1), ...honestTasks(2) });
  campaign.addEscalation('unpaid', { red: { failure: { kind: 'login', message: 'No key' } } });
  const last = campaign.addEscalation('last', hopeless(1));
  const { signal, proofs } = await campaign.run();
  expect([signal, proofs, last.prompts.length]).toEqual(['green_phase', [null, 'proven'], 4]);
});

test('an agent that goes round in a circle leaves its task stuck, and goes on to the next', async () => {
  using campaign = project('none', 'none');
  campaign.script({
    ...honestTasks(2),
    'red 1': { failure: { kind: 'repetition', message: 'It read a file 9 times.' } },
  });
  const { signal, reason, proofs, places } = await campaign.run();
  expect([signal, proofs, places.join()]).toEqual([
    'no_progress',
    [null, 'proven'],
    'red 1 1,red 1 1,red 2 1,green 2 1',
  ]);
  expect(reason).toContain('It read a file 9 times.');
  campaign.script(honestTasks(1));
  expect((await campaign.resume()).proofs).toEqual(['proven', 'proven']);
});

test('a drafted plan with a cycle goes back to the agent', async () => {
  using campaign = new MemoryCampaign();
  campaign.script({ 'plan 0 1': { say: planNeeding('2', '1') }, plan: { say: planNeeding('none', '1') } });
  const { status, failures } = await campaign.run({ goal: 'Maths' });
  expect([status, failures]).toEqual(['waiting', [expect.stringContaining('task 1 needs 2, which needs 1')]]);
});
