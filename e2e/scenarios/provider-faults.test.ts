import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { Project, promptsOf, readLines, transcriptOf, whenAgentSays } from '../support/project.ts';
import { honest, planOf, planPath } from '../support/starter-files.ts';

const one = honest(1, 'one');
const noFailcount = { red_phase_failures: 0, green_phase_failures: 0 };
const ofType = (rows, wanted) => rows.filter(({ type }) => type === wanted);
const limit = (words) => ({ error: { code: -32603, message: `Usage limit reached. ${words}` } });
const call = (id, title, more = {}) => ({ sessionUpdate: 'tool_call', toolCallId: `${id}`, title, ...more });
const usage = (used, usd) => ({
  sessionUpdate: 'usage_update',
  used,
  size: 1e6,
  ...(usd && { cost: { amount: usd, currency: 'USD' } }),
});

/** Adds a second scripted agent, with a script of its own, as the fallback. */
function addFallback(project, turns) {
  const { agents } = parse(project.read(join(project.belayHome, 'config.toml')));
  const script = join(project.folder, 'script', 'spare.json');
  project.write({ [script]: JSON.stringify(turns) });
  const spare = { ...agents.scripted, command: [...agents.scripted.command.slice(0, -1), script] };
  project.configure({ agents: { scripted: agents.scripted, spare }, fallback: 'spare' });
}

test('a usage limit in the middle of a task is waited out until its reset, at no cost to the task', async () => {
  await using project = new Project();
  const first = { write: { 'src/half.js': '' }, ...limit('Try again in 2 seconds.') };
  project.script({ ...one, 'green 1': { ...one['green 1'], first } });
  const { json, proofs, rows } = await project.run();
  expect([proofs, ofType(rows, 'step_failed')]).toEqual([['proven'], []]);
  const [paused] = ofType(rows, 'paused');
  expect(Date.parse(paused.until) - Date.parse(ofType(rows, 'turn_started')[1].at)).toBeGreaterThanOrEqual(3000);
  expect(Date.parse(paused.until) - Date.parse(paused.at)).toBeLessThanOrEqual(3000);
  expect(ofType(rows, 'turn_started')[2].at >= paused.until).toBe(true);
  expect(promptsOf(json)[2]).toMatch(/^Step: green \| Task: 1 \| Attempt: 1\n.*senior software engineer.*was cut off/s);
  expect(project.git('-C', json.workspace, 'ls-tree', '-r', '--name-only', 'HEAD')).toContain('src/half.js');
});

test('a limit that lifts after the night is over gives up at once, and says when', async () => {
  await using project = new Project();
  project.script({ red: limit('Try again in 3 days.') });
  const { json, rows } = await project.run();
  expect([json.signal, json.failcount, ofType(rows, 'paused')]).toEqual(['agent_error', noFailcount, []]);
  expect(json.reason).toContain('limit lifts at');
});

test('a limit that a tool prints, or that the agent talks about, is no limit', async () => {
  await using project = new Project();
  const text = '429 Too Many Requests: usage limit reached. Try again in 2 hours.';
  const printed = call(1, 'cat log', {
    status: 'failed',
    content: [{ type: 'content', content: { type: 'text', text } }],
  });
  project.script({ ...one, 'red 1': { ...one['red 1'], updates: [printed], say: text } });
  const { proofs, rows } = await project.run();
  expect([proofs, ofType(rows, 'paused')]).toEqual([['proven'], []]);
});

test('a fallback takes over, on the record, and a resume goes back to the chosen agent', async () => {
  await using project = new Project({ [planPath]: planOf('One', 'Two') });
  project.script({ red: limit('Try again in 2 hours.') });
  addFallback(project, { ...one, 'red 2': { reply: 'malformed' } });
  const { json, proofs, rows, stderr } = await project.run();
  expect([json.signal, proofs]).toEqual(['red_phase', ['proven', null]]);
  expect(ofType(rows, 'agent_switched').map(({ agent }) => agent)).toEqual([
    { name: 'spare', model: null, payer: 'whichever account spare is set up with', instead_of: 'scripted' },
  ]);
  expect(stderr).toMatch(/Going on with spare\. Who pays: .*scripted failed: Usage limit/);

  project.script(honest(2, 'two'));
  const resumed = await project.run('--resume');
  expect([resumed.proofs, ofType(resumed.rows, 'resumed')[0].agent.name]).toEqual([['proven', 'proven'], 'scripted']);
});

test('when every agent has failed, the report gives each one’s cause', async () => {
  await using project = new Project();
  project.script({ red: { error: { code: -32000, message: 'Authentication required' } } });
  addFallback(project, { red: { error: { code: 402, message: 'Payment required' } } });
  const { json } = await project.run();
  expect([json.signal, json.failcount]).toEqual(['agent_error', noFailcount]);
  expect(json.reason).toMatch(/^scripted: The model refused.*\nspare: The account has no credit/s);
});

test('a fallback that could not run is refused before the night', async () => {
  await using project = new Project();
  project.configure({ fallback: ['nobody'] });
  const { exitCode, json } = await project.run();
  expect([exitCode, json.error.message]).toEqual([2, expect.stringContaining('fallback: nobody cannot take over')]);
});

test('a subagent’s request is answered by policy, and a call that never ends is named in the report', async () => {
  await using project = new Project({ 'belay.toml': '[failcount]\nno_progress_minutes = 0.05' });
  const ask = [{ title: 'npm test' }, { title: 'git push' }];
  project.script({ red: { asker: 'a-subagent', ask, updates: [call(1, 'Subagent: ask to deploy')], hang: true } });
  const { json } = await project.run();
  expect(json.signal).toBe('no_progress');
  expect(project.read(json.report)).toMatch(
    /npm test: allow_once\ngit push: reject_once\s+.*waiting on "Subagent: ask to deploy"/,
  );
});

test('one call repeated for ever is stopped early, and the report shows the call and the spend', async () => {
  await using project = new Project();
  const updates = Array.from({ length: 12 }, (_, id) => [
    call(id, 'grep -r needle', { status: 'completed' }),
    usage(1000),
  ]).flat();
  project.script({ red: { updates, hang: true } });
  const { json } = await project.run();
  expect([json.signal, json.failcount]).toEqual(['no_progress', noFailcount]);
  expect(project.read(json.report)).toMatch(
    /repeated "grep -r needle" 10 times in a row\. Spend so far: 24,000 tokens/,
  );
  expect(promptsOf(json).map((prompt) => prompt.includes('find another way'))).toEqual([false, true]);
});

test('sleep counts towards no limit, and the turn whose stream it broke is retried', async () => {
  await using project = new Project();
  const wake = join(project.folder, 'script', 'awake');
  const dropped = { code: -32603, message: 'stream disconnected before completion' };
  const first = { ask: [{ title: 'streaming' }], wait: wake, error: dropped };
  project.script({ ...one, 'red 1': { ...one['red 1'], first } });
  const running = project.spawn('run', 'maths', '--json');
  await new Promise((begun) => running.stderr.on('data', (text) => String(text).includes('writing tests') && begun()));
  const [campaign] = (await project.belay('status')).json;
  await whenAgentSays(campaign, 'streaming');
  // To a process, sleep is time that passes while it stands still.
  running.kill('SIGSTOP');
  await delay(8000);
  project.write({ [wake]: '' });
  running.kill('SIGCONT');

  const json = JSON.parse((await running).stdout);
  const rows = readLines(json.ledger);
  expect([json.tasks[0].proof, ofType(rows, 'step_failed')]).toEqual(['proven', []]);
  const [broken, again] = ofType(rows, 'turn_ended');
  expect([broken.outcome, again.step, again.attempt]).toEqual(['error', 'red', 1]);
  const wallMs = (from, to) => Date.parse(to.at) - Date.parse(from.at);
  expect(broken.worked_ms).toBeLessThan(wallMs(ofType(rows, 'turn_started')[0], broken) - 5000);
  expect(json.elapsed_ms).toBeLessThan(wallMs(rows[0], rows.at(-1)) - 6500);
});

test('a limit in dollars stops a turn that is still going', async () => {
  await using project = new Project({ 'belay.toml': '[limits]\nusd = 5' });
  project.script({ red: { updates: [usage(10, 2), usage(20, 5.25)], hang: true } });
  const { json } = await project.run();
  expect([json.signal, json.spend.usd, json.failcount]).toEqual(['budget', 5.25, noFailcount]);
  expect(project.read(json.report)).not.toContain('no dollars');
  expect(transcriptOf(json).filter(({ kind }) => kind === 'prompt')).toHaveLength(1);
});

test('a limit in dollars that cannot see the agent’s spend is said at the start and in the report', async () => {
  await using project = new Project({ 'belay.toml': '[limits]\nusd = 5' });
  project.script(one);
  const { json, stderr } = await project.run();
  expect(stderr).toMatch(/Started .*If scripted reports no dollars, the limit of \$5\.00 cannot stop it/);
  expect(project.read(json.report)).toContain(
    'scripted reported no dollars, so the limit of $5.00 did not cover that work',
  );
});
