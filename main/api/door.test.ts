import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { remedyFor } from '#main/runtime/agents/remedies.ts';
import { MemoryCampaign } from '../../e2e/support/in-memory/campaign.ts';
import { forDoor } from './door.ts';
import { serveApi } from './serve.ts';

const panel = { signal: new AbortController().signal, storedKeys: () => ({}), emit() {} };
const terminal = { ...panel, terminal: true };

function makeHome() {
  const folder = mkdtempSync(join(tmpdir(), 'belay-door-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const home = join(folder, 'my (own) état');
  mkdirSync(home);
  vi.stubEnv('BELAY_HOME', home);
  return home;
}

test('one failure gives a flag to the terminal, and a button to the panel', async () => {
  const path = join(makeHome(), '..');
  const [inTerminal, inPanel] = await Promise.all(
    [terminal, panel].map(async (host) => (await serveApi(host)('projects', 'locate', { path })).problem),
  );
  expect(inTerminal).toEqual({ code: 'not_a_repository', message: expect.stringMatching(/folder with --repo\.$/) });
  expect(inPanel).toEqual({
    code: 'not_a_repository',
    message: expect.stringMatching(/another folder\.$/),
    button: { to: 'folder' },
  });
});

test.for([
  ['config.toml', 'config.toml', true],
  ['projects/maths-12ab/campaigns/été-34cd/ledger.jsonl', 'été-34cd/ledger.jsonl', true],
  ['projects/maths-12ab/campaigns/maths-34cd/draft-plan.md', 'The draft', false],
])('the panel calls %s by a short name', ([file, name, hasButton]) => {
  const path = join(makeHome(), file);
  const message = `${path}: line 2 is wrong. See ${path}.`;
  expect(forDoor(terminal, { message })).toEqual({ message });
  expect(forDoor(panel, { message })).toEqual({
    message: `${name}: line 2 is wrong. See ${name}.`,
    ...(hasButton && { button: { to: 'file', path } }),
  });
});

test('no failure of an agent sends the panel’s user to a terminal', () => {
  const home = makeHome();
  const kinds = ['login', 'unpriced', 'process', 'runaway', 'cut_short', 'repetition', 'context', 'rate_limit'];
  const profiles = [{ builtIn: true }, { builtIn: true, signedIn: true }, { builtIn: false }];
  const remedies = kinds.flatMap((kind) =>
    profiles.map((it) => remedyFor({ name: 'codex', model: null, ...it }, { kind })),
  );
  const all = (host) => remedies.map((it) => forDoor(host, it).message).join('\n');
  expect(all(terminal)).toMatch(/belay login codex.*belay doctor.*--hint/s);
  expect(all(panel)).not.toMatch(/belay [a-z]|--[a-z]/);
  expect(all(panel)).not.toContain(home);
});

test('the ledger keeps an ending in both doors’ words', async () => {
  using campaign = new MemoryCampaign();
  campaign.agent.profile.builtIn = true;
  campaign.script({ red: { failure: { kind: 'login', message: '401' } } });
  const { reason, state } = await campaign.run();
  expect(reason).toContain('belay login scripted');
  expect(state.advice).toEqual({ message: expect.stringContaining('another in Settings'), button: { to: 'settings' } });
});

test.for([
  ['projects.save', { repo: '', values: { hours: 0 } }, 'Hours needs a number above 0.'],
  ['projects.save', { repo: '', values: { usd: NaN } }, 'Dollars needs a number.'],
  ['projects.save', { repo: '', values: { red_phase_threshold: 1.5 } }, 'Red failures needs a whole number.'],
  [
    'projects.save',
    { repo: '', values: { hosts: ['a.example.com', 'no host'] } },
    'Allowed hosts, entry 2, needs a host such as',
  ],
  ['night.save', { parallel: -1 }, 'Campaigns at once needs a number above 0.'],
  ['campaigns.hint', { id: 'a', text: ' ' }, 'The text cannot be empty.'],
  ['campaigns.hint', { id: 'a', text: 'x'.repeat(20_001) }, 'The text can hold at most 20,000 characters.'],
])('%s says in plain words what is wrong', async ([call, input, words]) => {
  const { problem } = await serveApi(panel)(...call.split('.'), input);
  expect(problem.message).toContain(words);
});
