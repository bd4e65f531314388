import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { experiments, spec } from '../../../e2e/support/research.ts';
import { honest, planPath, sourceFor, testFor } from '../../../e2e/support/starter-files.ts';

const value = 'tok-9f8e7d6c5b4a';

function withSecret(files = {}) {
  const campaign = new MemoryCampaign(files);
  campaign.workspace.secrets = [{ name: 'TOKEN in .env', value }];
  return campaign;
}

function storedText({ folder }: MemoryCampaign) {
  return readdirSync(join(folder, 'state'), { recursive: true, withFileTypes: true })
    .flatMap((it) => (it.isFile() ? readFileSync(join(it.parentPath, it.name), 'utf8') : []))
    .join('\n');
}

test.each([
  ['plain', `TOKEN=${value}\n`],
  ['in base64', btoa(`TOKEN=${value}\n`)],
])('a task that would commit a secret %s goes back, and no saved tree holds it', async (_, text) => {
  using campaign = withSecret();
  campaign.script({
    ...honest(1, 'one'),
    'green 1 1': { write: { 'src/one.js': sourceFor('one'), '.env.example': text } },
    'green 1 2': { write: { '.env.example': 'TOKEN=\n' } },
  });
  const { failures, proofs, tip } = await campaign.run();
  expect(failures).toEqual([expect.stringContaining('.env.example (TOKEN in .env)')]);
  expect([proofs, tip['.env.example']]).toEqual([['proven'], 'TOKEN=\n']);
  const { git } = campaign.workspace;
  expect([...git.refs.keys()].map((ref) => git.filesOf(ref)['.env.example'])).not.toContain(text);
});

test('with no test command, an agent that insists gives up with nothing committed', async () => {
  using campaign = withSecret({ 'package.json': null, 'test/zero.test.js': null });
  campaign.script({ red: { write: { 'debug.txt': value } } });
  const { status, state, reportText } = await campaign.run();
  expect([status, state.commits]).toEqual(['gave_up', []]);
  expect(reportText).toContain('debug.txt');
});

test('the agent hears of it even if that turn failed, and need change nothing more', async () => {
  using campaign = withSecret();
  const write = { 'src/one.js': `${sourceFor('one')}// ${value}\n` };
  campaign.script({
    ...honest(1, 'one'),
    'green 1': { first: { write, failure: { kind: 'outage', message: 'Gone' } } },
  });
  const { failures, proofs, tip } = await campaign.run();
  expect([failures, proofs]).toEqual([[expect.stringContaining('src/one.js')], ['proven']]);
  expect(tip['src/one.js']).toBe(`${sourceFor('one')}// [redacted]\n`);
});

test('a value that the user has committed may be used', async () => {
  using campaign = withSecret({ '.env.example': `TOKEN=${value}\n` });
  campaign.script({ ...honest(1, 'one'), 'green 1': { write: { 'src/one.js': `${sourceFor('one')}// ${value}\n` } } });
  expect(await campaign.run()).toMatchObject({ failures: [], proofs: ['proven'] });
});

test('a secret that a person leaves in the workspace is not committed either', async () => {
  using campaign = withSecret();
  campaign.script(honest(1, 'one'));
  campaign.onRow = (row) => {
    if (row.type === 'turn_ended' && row.step === 'green') campaign.stop();
  };
  await campaign.run();
  campaign.onRow = () => {};
  campaign.workspace.write({ 'notes.txt': value });
  const { reason, state } = await campaign.resume();
  expect([reason, state.commits]).toEqual([expect.stringContaining('a secret in notes.txt'), []]);
  campaign.workspace.write({ 'notes.txt': null });
  expect((await campaign.resume()).proofs).toEqual(['proven']);
});

test('what commands, tests and the agent say of it is stored, committed and sent nowhere', async () => {
  using campaign = withSecret({ 'belay.toml': `test = 'node --test >"$BELAY_REPORT"'` });
  const halves = `'${value.slice(0, 5)}' + '${value.slice(5)}'`;
  const say = `${value}\n\`\`\`commit\nAdd ${value}\n\`\`\`\n\`\`\`lesson\nUse ${value}\n\nAlways.\n\`\`\``;
  campaign.script({
    red: {
      write: { 'test/one.test.js': `${testFor('one')}test(${halves}, () => assert.equal(value, 'one', ${halves}));\n` },
    },
    'green 1 1': { write: { 'src/one.js': sourceFor('wrong') } },
    green: { write: { 'src/one.js': sourceFor('one') }, say },
  });
  const { proofs, state, tip } = await campaign.run();
  expect([proofs, tip[planPath]]).toEqual([['proven'], expect.stringContaining('[x]')]);
  expect(campaign.workspace.git.object(state.head.commit).message).toMatch(/^Add \[redacted]/);
  expect(storedText(campaign)).toContain('not ok - [redacted]');
  expect(storedText(campaign) + campaign.agent.prompts.join()).not.toContain(value);
});

test('an experiment goes back too, and is refused if it insists', async () => {
  using campaign = withSecret({
    'belay.toml': stringify({ test: 'true', setup: '', research: { cheap: { ...spec, experiments: 2 } } }),
    'src/cost': '100',
  });
  campaign.executor.programs = { 'bench.sh': (files) => ({ output: `cost: ${files['src/cost']}\n` }) };
  const leaking = { write: { 'src/cost': '80', 'src/key': value } };
  campaign.script(experiments(leaking, { first: { ...leaking }, write: { 'src/key': null } }));
  const { verdicts, tip, ofType } = await campaign.run({ mode: 'autoresearch', track: 'cheap' });
  expect([verdicts, tip['src/key']]).toEqual([['refused', 'keep'], undefined]);
  expect(ofType('sent_back').at(-1).reason).toContain('src/key (TOKEN in .env)');
  expect(storedText(campaign)).not.toContain(value);
});
