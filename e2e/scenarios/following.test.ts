import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cardFile } from '../support/memory.ts';
import { startReceiver } from '../support/night.ts';
import { servedBy } from '../support/panel.ts';
import { Project, promptsOf } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest } from '../support/starter-files.ts';

const slow = { tags: ['slow'] };

function whenPrinted(stream, words: RegExp) {
  let printed = '';
  return new Promise((resolve) => stream.on('data', (text) => words.test((printed += text)) && resolve(printed)));
}

test('--help lists every command under what it is for', async () => {
  await using project = new Project();
  const { stdout } = await project.spawn('--help');
  expect(stdout).toMatch(
    /Setting up:.*doctor.*Starting work:.* run .*Following it:.*logs.*Reviewing and merging:.*merge/s,
  );
  // The heading of a command that names no group.
  expect(stdout).not.toMatch(/^Commands:/m);
});

test('a long setup is followed, timed and hinted from other terminals', slow, async () => {
  const setup = String.raw`printf 'fetching\033]0;x\007 wheels\n'; until [ -e "$GO" ]; do sleep 0.1; done`;
  await using project = shellProject();
  project.env.GO = join(project.folder, 'script', 'go');
  project.configure({}, { setup, env: ['GO'], read: [join(project.folder, 'script')] });
  const turns = honest(1, 'one');
  project.script({ ...turns, 'red 1': { ...turns['red 1'], say: 'I begin\nwith a test', usd: 0.25 } });
  const runner = project.spawn('run', 'maths', '--json');
  await whenPrinted(runner.stderr, /Started/);
  const follower = project.spawn('logs', 'maths', '--follow');
  await whenPrinted(follower.stdout, /baseline │ fetching wheels/);

  const [before, after] = [await project.belay('status', 'maths'), await project.belay('status', 'maths')];
  expect(after.json.updated_at).toBe(before.json.updated_at);
  expect(after.json.elapsed_ms).toBeGreaterThan(before.json.elapsed_ms);
  expect(after.json.running).toMatchObject([{ lane: 0, kind: 'gate', command: setup }]);
  expect((await project.spawn('status', 'maths')).stdout).toMatch(
    /baseline gate, for \d.*: printf.*│ fetching wheels/s,
  );
  expect((await project.spawn('status')).stdout).toMatch(/NOW.*baseline gate, for \d/s);
  expect((await project.belay('hint', 'maths', ' ')).exitCode).toBe(2);
  expect((await project.spawn('hint', 'maths', 'Spell it out')).stdout).toContain('next turn');

  project.write({ [project.env.GO]: '' });
  const campaign = JSON.parse((await runner).stdout);
  const { stdout, exitCode } = await follower;
  expect([exitCode, campaign.running]).toEqual([0, []]);
  expect(promptsOf(campaign)[0]).toContain('Spell it out');
  expect(stdout).toMatch(
    /Your hint: Spell it out.*writing tests\n {2}Task 1 │ I begin\n {2}Task 1 │ with a test\n.*Ready for review\.$/s,
  );
  const sorted = (text: string) => text.split('\n').toSorted();
  expect(sorted((await project.spawn('logs', 'maths')).stdout)).toEqual(sorted(stdout));
  expect((await project.belay('logs', 'maths')).json).toContainEqual(
    expect.objectContaining({ source: 'agent', text: 'I begin' }),
  );
  expect((await project.spawn('timeline', 'maths')).stdout).toMatch(
    /Baseline.*Task 1 .*\$0\.25 +Add one\nFinal checks.*Total/s,
  );
  expect(await project.belay('hint', 'maths', 'Too late')).toMatchObject({
    exitCode: 4,
    stderr: expect.stringContaining('send-back'),
  });
});

test('a runner’s death is announced once, by whichever process notices', slow, async () => {
  await using project = shellProject();
  using receiver = await startReceiver();
  project.configure({ night: { webhook: receiver.url } });
  project.script({ red: { hang: true } });
  const startAndKill = async (...flags: string[]) => {
    const runner = project.spawn('run', 'maths', ...flags);
    await whenPrinted(runner.stderr, /writing tests/);
    runner.kill('SIGKILL');
    await runner;
  };
  const events = () => receiver.requests.map(({ body }) => JSON.parse(body).event);
  await startAndKill();
  await Promise.all([project.belay('status'), project.belay('status', 'maths')]);
  await project.belay('hint', 'maths', 'Go on');
  expect((await project.belay('status', 'maths')).json).toMatchObject({ status: 'interrupted', running: [] });
  expect(events()).toEqual(['interrupted']);

  await using _panel = await servedBy(project.spawn('serve', '--port', '0', '--json'));
  await startAndKill('--resume');
  await expect.poll(events, { timeout: 60_000 }).toEqual(['interrupted', 'interrupted']);
});

test('cards are listed, read, promoted and dismissed', slow, async () => {
  await using project = new Project({
    'cards/digits-aaa111.md': cardFile('Digits fail', 'proposed', 'Spell them out.'),
    'cards/digits-bbb222.md': cardFile('Digits are fine', 'proposed'),
  });
  project.configure({}, { knowledge: 'cards' });
  expect((await project.spawn('cards')).stdout).toMatch(/digits-aaa111 +proposed .* Digits fail/);
  expect((await project.spawn('cards', 'show', 'aaa111')).stdout).toContain('Spell them out.');
  for (const args of [['promote', 'digits'], ['promote', 'nothing'], ['promote'], ['burn', 'aaa111']])
    expect((await project.belay('cards', ...args)).exitCode).toBe(2);
  for (const id of ['digits-aaa111', 'aaa111'])
    expect((await project.belay('cards', 'promote', id)).json.status).toBe('promoted');
  await project.belay('cards', 'dismiss', 'digits-bbb222.md');
  const { json } = await project.belay('cards');
  expect(Object.fromEntries(json.map(({ id, status }) => [id, status]))).toEqual({
    'digits-aaa111': 'promoted',
    'digits-bbb222': 'dismissed',
  });
});

test('a refusal, set-up and the rehearsal say when a command is the user’s own', slow, async () => {
  await using project = shellProject();
  project.configure({}, { test: 'exit 7' });
  expect((await project.run()).json.error).toEqual({
    code: 'red_baseline',
    message: expect.stringContaining('config.toml overrides belay.toml'),
  });
  expect((await project.spawn('setup', '--dry-run')).stdout).toContain('exit 7 (your own, which overrides belay.toml)');
  const { checks } = (await project.belay('doctor')).json;
  expect(checks.find(({ name }) => name === 'baseline')).toEqual({
    name: 'baseline',
    title: 'Setup and tests',
    state: 'failed',
    detail: expect.stringContaining('Tests (your own, which overrides belay.toml): `exit 7`'),
  });
});
