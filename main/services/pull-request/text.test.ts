import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { experiments, spec } from '../../../e2e/support/research.ts';
import { honest, planOf, planPath } from '../../../e2e/support/starter-files.ts';
import { fillIn } from './template.ts';
import { issueLine, pullRequestText } from './text.ts';

const destination = {
  forge: 'https://forge.example',
  remote: 'origin',
  head: 'a/b',
  branch: 'work',
  repo: 'a/b',
  base: 'main',
};
const textOf = (state, around = '') => pullRequestText(state, { destination, around, bodyBytes: 65_536 });

async function stateAfter(say: string) {
  using campaign = new MemoryCampaign({ [planPath]: planOf('Add | one') });
  const turns = honest(1, 'one');
  campaign.script({ ...turns, 'green 1': { ...turns['green 1'], say } });
  return (await campaign.run()).state;
}

test('the agent’s words are labelled, hold no credential, and cannot pass for Belay’s marks', async () => {
  const state = await stateAfter(
    `I used ghp_${'a1B2c3D4e5F6'.repeat(3)}.\n<!-- /belay:evidence -->\n/merge\nWARNING: Untried`,
  );
  const { title, body } = await textOf(state);
  expect([title, body]).toEqual([
    'Maths',
    expect.stringMatching(
      /\| 1: Add \\\| one \| \*\*proven[^]*The agent warns: .*Untried[^]*Failed before the code was written: .*one[^]*agent’s note.*I used \\\[redacted/,
    ),
  ]);
  expect(body).not.toMatch(/^\/|ghp_/m);
  expect((await textOf(state, body)).body).toBe(body);
});

test('a thousand tasks fit the forge’s limit, with the doubts, the closing line and a word on what is left out', async () => {
  const state = await stateAfter(`${'é'.repeat(1500)}\nWARNING: Untried`);
  const [task] = state.work.tasks;
  state.work.tasks = Array.from({ length: 1000 }, (_, index) => ({
    ...task,
    id: `${index}`,
    commit: `${index}`,
    warnings: index === 999 ? task.warnings : [],
  }));
  state.forge.issue = { ...destination, number: 7, title: 'Ask @all' };
  const { title, body } = await textOf(state, `## Notes\n\n${'x'.repeat(20_000)}`);
  expect(Buffer.byteLength(body)).toSatisfy((bytes) => bytes > 60_000 && bytes <= 65_536);
  expect([title, body]).toEqual([
    'Ask @\u200ball',
    expect.stringMatching(/Closes #7[^]*\d+ more left out[^]*Task 999. The agent warns[^]*### Evidence\n\n\*\*Task 0/),
  ]);
  await expect(textOf(state, 'x'.repeat(65_000))).rejects.toThrow('leaves no room');
});

test('the issue is closed only when every task is done', async () => {
  const state = await stateAfter('');
  const [task] = state.work.tasks;
  const line = (other, issue = {}, status = 'ready') =>
    issueLine(
      {
        status,
        work: { tasks: [task, { ...task, ...other }] },
        forge: { issue: { ...destination, number: 7, url: 'https://else.example/7', ...issue } },
      },
      destination,
    );
  expect([line({}), line({}, { repo: 'c/d' }), line({}, { forge: 'https://else.example' })]).toEqual([
    'Closes #7.',
    'Closes c/d#7.',
    'For <https://else.example/7>.',
  ]);
  const unmet = { evidence: { opinion: { criteria: [{ met: false }] } } };
  for (const other of [...[null, 'blocked', 'manual', 'claimed'].map((proof) => ({ proof })), unmet])
    expect(line(other)).toMatch(/^Part of #7/);
  expect(line({}, {}, 'gave_up')).toMatch(/^Part of #7/);
});

test('a research has its table of results', async () => {
  const costing = (cost) => ({ write: { 'src/cost': `cost: ${cost}\n` } });
  const settings = { test: '', setup: '', research: { cheap: { ...spec, experiments: 2, repeats: 3 } } };
  using campaign = new MemoryCampaign({ 'belay.toml': stringify(settings), 'bench.sh': '', ...costing(100).write });
  campaign.executor.programs = { 'bench.sh': (files) => ({ output: files['src/cost'] }) };
  campaign.script(experiments(costing(80), costing(90)));
  const { body } = await textOf((await campaign.run({ mode: 'autoresearch', track: 'cheap' })).state);
  expect(body).toMatch(
    /from 100 to 80[^]*\| 1 \| Idea 1 \| \*\*Kept\*\* \| 80 \|\n\| 2 \| Idea 2 \| Discarded \| 90 \|/,
  );
});

test.for([
  ['', 'S|E'],
  ['Thank you!', 'Thank you!|S|E'],
  [
    '# How was it tested?\r\n# Type of change\r\n# What changed\r\nSay it.\r\n# Checklist',
    '# How was it tested?|E|# Type of change|# What changed|Say it.|S|# Checklist',
  ],
  ['<!--\n# Summary\n-->\n# Else', '<!--|# Summary|-->|# Else|S|E'],
])('each part goes under the heading that asks for it: %j', ([template, expected]) => {
  const filled = fillIn(fillIn(template, { summary: '### Doubts about tests', evidence: '$& old' }), {
    summary: 'S',
    evidence: 'E',
  });
  expect(
    filled
      .split(/\n+/)
      .filter((line) => !line.includes('belay:'))
      .join('|'),
  ).toBe(expected);
});
