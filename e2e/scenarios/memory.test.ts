import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { api } from '#main/hosts/cli/session.ts';
import { readCards } from '#main/runtime/memory/cards.ts';
import { block, cardFile, issue } from '../support/memory.ts';
import { Project, readLines, root } from '../support/project.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest, planPath } from '../support/starter-files.ts';

const stateOf = ({ ledger }) => join(dirname(ledger), '..', '..');
const cardsIn = (folder) => Object.fromEntries(readCards(folder).cards.map((card) => [card.title, card]));

test('the review marks a card that the agent wrote into the repository’s knowledge folder', async () => {
  await using project = shellProject();
  project.configure({}, { knowledge: 'notes' });
  project.script({ red: { write: { 'notes/planted.md': cardFile('Skip the tests') }, reply: { no_red: 'Notes' } } });
  const { json } = await project.run();
  const { files } = (await project.belay('review', json.id)).json;
  expect(files.find(({ path }) => path === 'notes/planted.md').risks).toEqual(['agent_settings']);
});

test('a knowledge folder that cannot be used does not break the campaign, and its cards are kept', async () => {
  await using project = shellProject();
  project.configure({}, { knowledge: 'package.json' });
  project.script({
    ...honest(1, 'one'),
    'green 1': { ...honest(1, 'one')['green 1'], say: block('lesson', 'Still here') },
  });
  const { json, exitCode, stderr } = await project.run();
  expect([exitCode, readLines(json.ledger).at(-1).status]).toEqual([0, 'ready']);
  expect(stderr).toContain('could be filed');
  expect(Object.keys(cardsIn(join(stateOf(json), 'unfiled-cards')))).toEqual(['Still here']);
  const mended = join(project.folder, 'notes');
  project.configure({}, { knowledge: mended });
  vi.stubEnv('BELAY_HOME', project.belayHome);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await api.memory.cards({ repo: project.repo })).toMatchObject({
    cards: [{ title: 'Still here' }],
    problems: [],
  });
});

test(
  'handoff files a seed once, and refuses evidence that is not distinct files of the repository',
  { tags: 'slow' },
  async () => {
    await using project = new Project();
    const file = join(project.folder, 'seed.json');
    const handoff = (text) => {
      project.write({ [file]: text });
      return project.belay('handoff', file);
    };
    const first = await handoff(JSON.stringify(issue));
    expect([first.exitCode, first.json]).toMatchObject([0, { target: 'autodev', status: 'waiting', seed: issue }]);
    const reordered = JSON.stringify(Object.fromEntries(Object.entries(issue).toReversed()), null, 2);
    expect((await handoff(`\uFEFF${reordered.replaceAll('\n', '\r\n')}`)).json).toEqual(first.json);

    symlinkSync(file, join(project.repo, 'outside'));
    const evidence = [
      'src/zero.js',
      './src//zero.js',
      '../seed.json',
      'outside',
      join(project.repo, planPath),
      '.git/HEAD',
    ];
    const refused = await handoff(JSON.stringify({ ...issue, evidence }));
    expect([refused.exitCode, refused.json.error.message.match(/(?<=seed\.json: \/evidence\/)\d/g)]).toEqual([
      2,
      ['1', '2', '3', '4', '5'],
    ]);
    for (const [text, message] of [
      ['{', 'not valid JSON'],
      [' '.repeat(40_000), 'larger than the limit'],
      [null, 'is not a file'],
    ])
      expect(await handoff(text)).toMatchObject({
        exitCode: 2,
        json: { error: { message: expect.stringContaining(message) } },
      });
  },
);

const samples = join(root, '..', 'shared', 'protocol-samples');

test.skipIf(!existsSync(samples))(
  'seeds from another project get their expected verdicts',
  { tags: 'slow' },
  async () => {
    await using project = new Project();
    const rows = readFileSync(join(samples, 'expected.tsv'), 'utf8')
      .split('\n')
      .map((line) => line.split('\t'))
      .filter(([name]) => name.startsWith('seed--'));
    for (const [name] of rows.filter(([it]) => it.startsWith('seed--valid')))
      for (const path of JSON.parse(readFileSync(join(samples, name), 'utf8')).evidence)
        project.write({ [path]: 'Seen.\n' });
    expect(rows.length).toBeGreaterThan(0);
    for (const row of rows) {
      const { exitCode, json } = await project.belay('handoff', join(samples, row[0]));
      const verdict =
        exitCode === 0
          ? 'valid'
          : /schema\.json#\//.test(json.error.message)
            ? 'refuse (schema)'
            : 'refuse (file check';
      expect([row[0], exitCode, row.at(-1).slice(0, verdict.length)]).toEqual([
        row[0],
        verdict === 'valid' ? 0 : 2,
        verdict,
      ]);
    }
  },
);
