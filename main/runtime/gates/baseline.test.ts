import { expect, test } from 'vitest';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { honest, sourceFor, testFor } from '../../../e2e/support/starter-files.ts';

const failing = (name: string) => ({ [`test/${name}.test.js`]: testFor('zero', 'never').replace('zero works', name) });
const noServer = {
  'test/db.test.js': "test('db', () => { throw new Error('connect ECONNREFUSED 127.0.0.1:6379'); });\n",
};
const named = { 'belay.toml': `test = 'node --test >"$BELAY_REPORT"'` };
const ruby = { 'spec/a_spec.rb': 'expect(1)', 'spec/b_spec.rb': 'expect(2)' };

test.for<[string, Record<string, string | null>, string, string]>([
  ['no command', { 'package.json': null }, 'no_test_command', 'such as test/zero.test.js, and Belay found no command'],
  ['a command that runs none', { 'test/zero.test.js': null, 'test/a.js': 'assert(1)' }, 'no_test_command', 'ran none'],
  ['most failing', { ...failing('a'), ...failing('b') }, 'no_test_command', '2 of 3 tests fail'],
  [
    'tests in another language',
    ruby,
    'no_test_command',
    'cannot run most of the project’s tests, such as spec/a_spec.rb',
  ],
  ['no server', noServer, 'red_baseline', 'ECONNREFUSED'],
])('%s is refused', async ([, files, code, words]) => {
  using campaign = new MemoryCampaign(files);
  const { ofType } = await campaign.run();
  expect(ofType('refused')).toMatchObject([{ code, message: expect.stringContaining(words) }]);
});

test.for<[string, Record<string, string | null>, string]>([
  ['most failing, under a command that the user named', { ...failing('a'), ...failing('b'), ...named }, 'proven'],
  ['one test with no server, likewise', { ...noServer, ...named }, 'proven'],
  ['tests that are turned off', { 'package.json': null, 'belay.toml': 'test = ""' }, 'claimed'],
  ['a script that is only named like a test', { 'package.json': null, 'test/zero.test.js': 'print(score)' }, 'claimed'],
])('%s is accepted', async ([, files, proof]) => {
  using campaign = new MemoryCampaign(files);
  campaign.script(honest(1, 'one'));
  expect((await campaign.run()).proofs).toEqual([proof]);
});

const linted = {
  'package.json': JSON.stringify({ scripts: { test: 'node --test', lint: 'eslint', typecheck: 'tsc' } }),
};

test('a detected check judges the work only if it passed before any', async () => {
  using campaign = new MemoryCampaign(linted);
  campaign.executor.programs['run typecheck'] = () => ({ exitCode: 1 });
  campaign.executor.programs['run lint'] = (files) => ({
    exitCode: Number(files['src/one.js']?.includes('ugly') ?? 0),
  });
  campaign.script({ ...honest(1, 'one'), 'green 1 1': { write: { 'src/one.js': `${sourceFor('one')}// ugly` } } });
  const { proofs, ofType } = await campaign.run();
  expect(proofs).toEqual(['proven']);
  expect(ofType('receipt')[0].reason).toContain('Not used, for failing before any work: `npm run typecheck`');
  expect(ofType('receipt').filter(({ verdict }) => verdict === 'fail')).toMatchObject([{ command: 'npm run lint' }]);
});

test('`checks = []` turns their detection off', async () => {
  using campaign = new MemoryCampaign({ ...linted, 'belay.toml': 'checks = []' });
  campaign.script(honest(1, 'one'));
  expect((await campaign.run()).proofs).toEqual(['proven']);
  expect(campaign.executor.jobs.filter(({ command }) => command.includes('lint'))).toEqual([]);
});
