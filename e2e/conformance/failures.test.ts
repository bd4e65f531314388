import { describe, expect, test } from 'vitest';
import { honest } from '../support/starter-files.ts';
import { agents, byTheBook, refuse, stage } from './stage.ts';

const noFailcount = { red_phase_failures: 0, green_phase_failures: 0 };
const ofType = (rows, wanted) => rows.filter(({ type }) => type === wanted);

describe.for(agents)('%s', (agent) => {
  test('401 gives up as a refused key', async () => {
    await using it = await stage(agent, byTheBook);
    it.provider.intercept = (response) => (refuse(response, 401), true);
    const { json, rows } = await it.project.run();
    expect([json.signal, json.failcount, ofType(rows, 'paused')]).toEqual(['agent_error', noFailcount, []]);
    expect(json.reason).toContain('refused the key');
  });

  test('an account with no credit is not waited for', async () => {
    await using it = await stage(agent, byTheBook);
    it.provider.intercept = (response) => (
      refuse(response, 429, { type: 'insufficient_quota', code: 'insufficient_quota' }),
      true
    );
    const { json, rows } = await it.project.run();
    expect([json.signal, ofType(rows, 'paused'), json.reason]).toEqual([
      'agent_error',
      [],
      expect.stringContaining('no credit'),
    ]);
  });

  test('429 is waited out, and the same task goes on', async () => {
    await using it = await stage(agent, byTheBook);
    let limited = true;
    it.provider.intercept = (response) => limited && (refuse(response, 429, { message: 'Too many requests' }), true);
    const running = it.project.spawn('run', 'maths', '--json');
    running.stderr.on('data', (text) => (limited &&= !String(text).includes('Trying again')));
    const json = JSON.parse((await running).stdout);
    const rows = it.project
      .read(json.ledger)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([json.status, json.tasks[0].proof, ofType(rows, 'step_failed')]).toEqual(['ready', 'proven', []]);
    expect(ofType(rows, 'turn_ended').map(({ step, attempt, outcome }) => `${step} ${attempt} ${outcome}`)).toEqual([
      'red 1 error',
      'red 1 done',
      'green 1 done',
    ]);
  });

  test('500 gives up as an outage once patience runs out', async () => {
    await using it = await stage(agent, byTheBook, { 'belay.toml': '[limits]\nwait_minutes = 0.01' });
    it.provider.intercept = (response) => (refuse(response, 500), true);
    const { json, rows } = await it.project.run();
    expect([json.signal, json.failcount, ofType(rows, 'step_failed')]).toEqual(['agent_error', noFailcount, []]);
    expect(json.reason).toContain('down or out of reach');
    expect(it.project.read(json.report)).toContain('The task itself has not failed');
  });

  test('a stall is cut off by the clock', async () => {
    await using it = await stage(agent, byTheBook, { 'belay.toml': '[failcount]\nno_progress_minutes = 0.05' });
    it.provider.intercept = (_, { body }) => body.includes('Step: ');
    const { json, rows } = await it.project.run();
    expect([json.signal, json.failcount]).toEqual(['no_progress', noFailcount]);
    expect(ofType(rows, 'turn_ended').map(({ outcome }) => outcome)).toEqual(['stalled']);
  });
});

test.for(agents)('%s hands a limit that lifts much later to the fallback', async (agent) => {
  await using it = await stage(agent, byTheBook);
  it.chooseModel('mock/scripted', { fallback: 'scripted' });
  it.project.script(honest(1, 'one'));
  const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '7200s' }];
  const error = {
    claude: { type: 'invalid_request_error', message: 'You will regain access on 2099-01-01 at 00:00 UTC.' },
    codex: { type: 'usage_limit_reached', resets_at: Math.floor(Date.now() / 1000) + 7200 },
    gemini: { code: 429, details },
  }[agent];
  it.provider.intercept = (response) => (
    refuse(response, agent === 'claude' ? 400 : 429, error, error ? {} : { 'retry-after': '7200' }),
    true
  );
  const { proofs, rows } = await it.project.run();
  expect(proofs).toEqual(['proven']);
  // With no reset time it would first have paused, and tried again.
  expect(
    rows.flatMap(({ type, agent: next }) => (type === 'paused' ? type : type === 'agent_switched' ? next.name : [])),
  ).toEqual(['scripted']);
});

test('claude waits for the time at which a subscription’s limit lifts', async () => {
  await using it = await stage('claude', byTheBook);
  it.chooseModel('anthropic/claude-sonnet-4-5');
  it.project.env.CLAUDE_CODE_OAUTH_TOKEN = 'dummy-access-token';
  let reset;
  it.provider.intercept = (response, { body }) => {
    if (!body.includes('Step: green')) return false;
    reset ??= Math.ceil(Date.now() / 1000) + 20;
    if (Date.now() >= reset * 1000) return false;
    const unified = { status: 'rejected', reset, 'representative-claim': 'five_hour' };
    const headers = Object.entries(unified).map(([key, value]) => [`anthropic-ratelimit-unified-${key}`, value]);
    refuse(response, 429, {}, { ...Object.fromEntries(headers), 'x-should-retry': 'false' });
    return true;
  };
  const { proofs, rows } = await it.project.run();
  expect([proofs, ofType(rows, 'paused').map(({ until }) => Date.parse(until))]).toEqual([
    ['proven'],
    [reset * 1000 + 1000],
  ]);
});

test('codex takes a model that is at capacity for an outage', async () => {
  await using it = await stage('codex', byTheBook, { 'belay.toml': '[limits]\nwait_minutes = 0.01' });
  const failed = {
    type: 'response.failed',
    response: { error: { code: 'server_is_overloaded', message: 'Selected model is at capacity.' } },
  };
  it.provider.intercept = (response) => (
    response.setHeader('content-type', 'text/event-stream').end(`data: ${JSON.stringify(failed)}\n\n`),
    true
  );
  expect((await it.project.run()).json.reason).toMatch(/down or out of reach.*at capacity/s);
});
