import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { Project, promptsOf, transcriptOf } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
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

test(
  'a limit hands over to the fallback, one that is only printed does not, and a resume goes back',
  { tags: 'slow' },
  async () => {
    const settings = '[limits]\nusd = 5\n[failcount]\nred_phase_threshold = 1';
    await using project = shellProject({ [planPath]: planOf('One', 'Two'), 'belay.toml': settings });
    const text = '429 Too Many Requests: usage limit reached. Try again in 2 hours.';
    const printed = call(1, 'cat log', {
      status: 'failed',
      content: [{ type: 'content', content: { type: 'text', text } }],
    });
    project.script({ red: limit('Try again in 2 hours.') });
    addFallback(project, {
      ...one,
      'red 1': { ...one['red 1'], updates: [printed], say: text },
      'red 2': { reply: 'malformed' },
    });
    const { json, proofs, rows, stderr } = await project.run();
    expect([json.signal, proofs, ofType(rows, 'paused')]).toEqual(['red_phase', ['proven', null], []]);
    expect(ofType(rows, 'agent_switched').map(({ agent }) => agent)).toEqual([
      { name: 'spare', model: null, payer: 'whichever account spare is set up with', instead_of: 'scripted' },
    ]);
    expect(stderr).toMatch(/Started .*If scripted reports no dollars, the limit of \$5\.00 cannot stop it/);
    expect(stderr).toMatch(/Going on with spare\. Who pays: .*scripted failed: Usage limit/);

    project.script(honest(2, 'two'));
    const resumed = await project.run('--resume');
    expect([resumed.proofs, ofType(resumed.rows, 'resumed')[0].agent.name]).toEqual([['proven', 'proven'], 'scripted']);
  },
);

test('when every agent has failed, the report gives each one’s cause', async () => {
  await using project = shellProject();
  project.script({ red: { error: { code: -32000, message: 'Authentication required' } } });
  addFallback(project, { red: { error: { code: 402, message: 'Payment required' } } });
  const { exitCode, json, stderr } = await project.run();
  expect([exitCode, json.signal, json.failcount]).toEqual([3, 'agent_error', noFailcount]);
  expect(json.reason).toMatch(/^scripted: The model refused.*\nspare: The account has no credit/s);
  expect(json.reason).toContain('belay login');
  expect(stderr + json.reason).not.toMatch(/^\s+at /m);
});

test('a fallback that could not run is refused before the night', async () => {
  await using project = new Project();
  project.configure({ fallback: ['nobody'] });
  const { exitCode, json } = await project.run();
  expect([exitCode, json.error.message]).toEqual([2, expect.stringContaining('fallback: nobody cannot take over')]);
});

test(
  'a subagent’s request is answered by policy, and a call that never ends is named in the report',
  { tags: 'slow' },
  async () => {
    await using project = shellProject({ 'belay.toml': '[failcount]\nno_progress_minutes = 0.025' });
    const ask = [{ title: 'npm test' }, { title: 'git push' }];
    project.script({ red: { asker: 'a-subagent', ask, updates: [call(1, 'Subagent: ask to deploy')], hang: true } });
    const { json } = await project.run();
    expect(json.signal).toBe('no_progress');
    expect(project.read(json.report)).toMatch(
      /npm test: allow_once\ngit push: reject_once\s+.*waiting on "Subagent: ask to deploy"/,
    );
  },
);

test(
  'one call repeated for ever is stopped early, and the report shows the call and the spend',
  { tags: 'slow' },
  async () => {
    await using project = shellProject();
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
  },
);

test('a limit in dollars stops a turn that is still going', async () => {
  await using project = shellProject({ 'belay.toml': '[limits]\nusd = 5' });
  project.script({ red: { updates: [usage(10, 2), usage(20, 5.25)], hang: true } });
  const { json } = await project.run();
  expect([json.signal, json.spend.usd, json.failcount]).toEqual(['budget', 5.25, noFailcount]);
  expect(project.read(json.report)).not.toContain('no dollars');
  expect(transcriptOf(json).filter(({ kind }) => kind === 'prompt')).toHaveLength(1);
});
