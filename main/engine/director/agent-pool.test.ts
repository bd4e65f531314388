import { expect, test } from 'vitest';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { honest, planOf, planPath } from '../../../e2e/support/starter-files.ts';

const one = honest(1, 'one');
const noFailcount = { red_phase_failures: 0, green_phase_failures: 0 };
const limit = (retryAt) => ({ failure: { kind: 'rate_limit', message: 'Usage limit reached.', retryAt } }) as const;
const hour = 3_600_000;

test('a usage limit in the middle of a task is waited out until its reset, at no cost to the task', async () => {
  using campaign = new MemoryCampaign();
  const reset = campaign.clock.now() + hour / 10;
  campaign.script({
    ...one,
    'green 1': { ...one['green 1'], first: { write: { 'src/half.js': '' }, ...limit(reset) } },
  });
  const { proofs, failures, ofType, tip } = await campaign.run();
  expect([proofs, failures]).toEqual([['proven'], []]);
  const [paused] = ofType('paused');
  expect(Date.parse(paused.until)).toBe(reset + 1000);
  expect(ofType('turn_started')[2].at).toBe(paused.until);
  expect(campaign.agent.prompts[2]).toMatch(/## Rules.*\nStep: green \| Task: 1 \| Attempt: 1\n.*was cut off/s);
  expect(Object.keys(tip)).toContain('src/half.js');
});

test('a limit that lifts after the night is over gives up at once, and says when', async () => {
  using campaign = new MemoryCampaign();
  campaign.script({ red: limit(campaign.clock.now() + 72 * hour) });
  const { signal, failcount, reason, ofType } = await campaign.run();
  expect([signal, failcount, ofType('paused')]).toEqual(['agent_error', noFailcount, []]);
  expect(reason).toContain('limit lifts at');
});

test('a fallback takes over, on the record, and a resume goes back to the chosen agent', async () => {
  using campaign = new MemoryCampaign({ [planPath]: planOf('One', 'Two') });
  campaign.script({ red: limit(campaign.clock.now() + 2 * hour) });
  campaign.addFallback('spare', { ...one, 'red 2': { reply: 'malformed' } });
  const { signal, proofs, ofType } = await campaign.run();
  expect([signal, proofs]).toEqual(['red_phase', ['proven', null]]);
  expect(ofType('agent_switched')).toMatchObject([{ agent: { name: 'spare', instead_of: 'scripted' } }]);
  campaign.script(honest(2, 'two'));
  expect((await campaign.resume()).proofs).toEqual(['proven', 'proven']);
});

test.for([
  ['process', 'It exited with code 1.', 'exited with code 1', 3],
  ['login', 'Authentication required', 'belay login', 1],
] as const)(
  'a failure of the agent’s %s gives agent_error, costs no failcount and loses no work',
  async ([kind, message, words, tries]) => {
    using campaign = new MemoryCampaign();
    campaign.script({ red: { write: { 'test/draft.js': '// half' }, failure: { kind, message } } });
    const { signal, failcount, reason, places } = await campaign.run();
    expect([signal, failcount, places.length]).toEqual(['agent_error', noFailcount, tries]);
    expect(reason).toContain(words);
    expect(campaign.workspace.files['test/draft.js']).toBe('// half');
  },
);

test('a turn that the model cut short is judged if it left work, and is no failed task if it left none', async () => {
  using campaign = new MemoryCampaign();
  campaign.script({
    red: { ...one['red 1'], stopReason: 'refusal' },
    green: { first: { stopReason: 'refusal' }, stopReason: 'max_tokens' },
  });
  const { signal, failcount, reason, places } = await campaign.run();
  expect([signal, failcount]).toEqual(['agent_error', noFailcount]);
  expect(reason).toContain('"max_tokens"');
  expect(places).toEqual(['red 1 1', 'green 1 1', 'green 1 1', 'green 1 1']);
});

test('sleep counts towards no limit, and the turn whose stream it broke is retried', async () => {
  using campaign = new MemoryCampaign({ 'belay.toml': '[limits]\nhours = 1' });
  const first = { sleepsMs: 8 * hour, failure: { kind: 'outage', message: 'stream disconnected' } } as const;
  campaign.script({ ...one, 'red 1': { ...one['red 1'], first } });
  const { proofs, failures, ofType, rows, elapsed_ms } = await campaign.run();
  expect([proofs, failures]).toEqual([['proven'], []]);
  const [broken, again] = ofType('turn_ended');
  expect([broken.outcome, again.step, again.attempt]).toEqual(['error', 'red', 1]);
  expect(Date.parse(rows.at(-1).at) - Date.parse(rows[0].at)).toBeGreaterThan(8 * hour);
  expect(broken.worked_ms).toBeLessThanOrEqual(3000);
  expect(elapsed_ms).toBeLessThan(10_000);
});

test('it stops at the dollar cap', async () => {
  using campaign = new MemoryCampaign({ 'belay.toml': '[limits]\nusd = 5' });
  campaign.script({ ...one, 'red 1': { ...one['red 1'], usd: 5.5 } });
  expect(await campaign.run()).toMatchObject({ signal: 'budget', spend: { usd: 5.5 } });
});

test('a limit in dollars that cannot see the agent’s spend is said in the report', async () => {
  using campaign = new MemoryCampaign({ 'belay.toml': '[limits]\nusd = 5' });
  campaign.script(one);
  expect((await campaign.run()).reportText).toContain(
    'scripted reported no dollars, so the limit of $5.00 did not cover that work',
  );
});
