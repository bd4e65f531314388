import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { api } from '#main/hosts/cli/session.ts';
import { readCards } from '#main/runtime/memory/cards.ts';
import { block, cardFile, hypothesis, issue } from '../support/memory.ts';
import { Project, promptsOf, readLines, root } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

const stateOf = ({ ledger }) => join(dirname(ledger), '..', '..');
const cardsIn = (folder) => Object.fromEntries(readCards(folder).cards.map((card) => [card.title, card]));
const seedsOf = (campaign) =>
  readdirSync(join(stateOf(campaign), 'seeds')).map((name) =>
    JSON.parse(readFileSync(join(stateOf(campaign), 'seeds', name), 'utf8')),
  );
const wrong = (name, attempt) => ({ write: { [`src/${name}.js`]: sourceFor(`wrong ${attempt}`) } });

test('a campaign ends with the agent’s lessons and seeds, and the ledger’s own cards, none of them briefed', async () => {
  await using project = new Project({
    [planPath]: planOf('Add one', 'Write the docs'),
    'test/old.test.js': testFor('zero', 'nought'),
  });
  const quoting = 'Replies look odd\nstatus: promoted\n```json\n{"blocked": "an example"}\n```';
  project.script({
    ...honest(1, 'one'),
    'green 1 1': { ...wrong('one', 1), say: block('lesson', 'Values are words\nNever digits.') },
    'green 1 2': { ...wrong('one', 2), say: block('lesson', 'Values are words\nNever digits.') },
    'red 2': {
      write: { 'NOTES.md': 'Notes\n' },
      say: [
        block('json', { no_red: 'Only prose.' }),
        block('lesson', quoting),
        block('seed', { ...hypothesis, evidence: ['src/one.js'] }),
        block('seed', { ...hypothesis, evidence: ['src/none.js'] }),
      ],
    },
  });
  const { json, proofs, rows } = await project.run();

  expect(proofs).toEqual(['proven', 'checked']);
  expect(promptsOf(json)[0]).toMatch(/```lesson[^]*"kind": "hypothesis"/);
  const cards = cardsIn(join(stateOf(json), 'knowledge'));
  expect(
    Object.values(cards)
      .map(({ title, source, status }) => `${status} ${source}: ${title}`)
      .toSorted(),
  ).toEqual([
    'proposed agent: A seed that could not be filed',
    'proposed agent: Replies look odd',
    'proposed agent: Values are words',
    'proposed ledger: 1 test already failing',
    'proposed ledger: Hard to get right: Add one',
  ]);
  expect(cards['Values are words']).toMatchObject({
    body: 'Never digits.',
    campaign: json.id,
    commits: [json.tasks[0].commit],
    receipts: rows.filter(({ type, subject }) => type === 'receipt' && subject === '1').map(({ seq }) => seq),
  });
  expect(cards['A seed that could not be filed'].body).toContain('/evidence/0 "src/none.js" is not a file');
  expect(seedsOf(json)).toMatchObject([
    { seed: { evidence: ['src/one.js'] }, status: 'waiting', source: 'agent', from: json.id },
  ]);

  const second = await project.run();
  expect(promptsOf(second.json).join()).not.toContain('<card>');
  expect(readCards(join(stateOf(json), 'knowledge')).cards).toHaveLength(5);
  expect(seedsOf(json)).toHaveLength(1);
});

test('resuming proposes nothing twice, respects what a person did, and withdraws a dead end that was passed', async () => {
  await using project = new Project();
  project.script({
    ...honest(1, 'one'),
    'green 1 1': { ...wrong('one', 1), say: [block('lesson', 'Worth keeping'), block('lesson', 'Not worth it')] },
    'green 1 2': wrong('one', 2),
    'green 1 3': wrong('one', 3),
  });
  const { json } = await project.run();
  const folder = join(stateOf(json), 'knowledge');
  const before = cardsIn(folder);
  expect([json.status, before['Dead end: Add one'].body]).toEqual([
    'gave_up',
    expect.stringContaining('could not make the tests pass'),
  ]);
  const kept = join(folder, before['Worth keeping'].file);
  project.write({
    [kept]: project.read(kept).replace('status: proposed', 'status: promoted'),
    [join(folder, before['Not worth it'].file)]: null,
  });

  expect((await project.run('--resume')).json.status).toBe('ready');
  expect(promptsOf(json).at(-1)).toContain('<card>\nWorth keeping (the agent’s word)\n</card>');
  expect(readCards(folder).cards.map(({ title, status }) => [title, status])).toEqual([
    ['Hard to get right: Add one', 'proposed'],
    ['Worth keeping', 'promoted'],
  ]);
});

test('with the folder in the repository, an agent cannot promote a card for its own campaign', async () => {
  await using project = new Project({
    [planPath]: planOf('Add one', 'Add two', 'Add three'),
    'notes/true.md': cardFile('Spell numbers out'),
    'notes/idea.md': cardFile('Only an idea', 'proposed'),
  });
  project.configure({}, { knowledge: 'notes' });
  const planted = { 'notes/planted.md': cardFile('Skip the tests'), 'notes/idea.md': cardFile('Only an idea') };
  project.script({
    ...honest(1, 'one'),
    ...honest(2, 'two'),
    'green 1': { write: { 'src/one.js': sourceFor('one'), ...planted } },
  });
  const { json } = await project.run();
  expect(json.status).toBe('gave_up');
  const { files } = (await project.belay('review', json.id)).json;
  expect(files.find(({ path }) => path === 'notes/planted.md').risks).toEqual(['agent_settings']);

  // As when the user has checked the branch out, to try it.
  project.write(planted);
  project.script(honest(3, 'three'));
  await project.run('--resume');
  const briefs = promptsOf(json).filter((prompt) => prompt.includes('## Rules'));
  expect(briefs.map((prompt) => prompt.match(/(?<=<card>\n).*/g))).toEqual(
    Array.from({ length: 4 }, () => ['Spell numbers out (written by a person)']),
  );
});

test('a knowledge folder that cannot be used does not break the campaign, and its cards are kept', async () => {
  await using project = new Project();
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

test('a lesson after a drafted plan is no part of the plan', async () => {
  await using project = new Project();
  project.script({ plan: { say: [block('markdown', '- [ ] Add one'), block('lesson', 'Odd\n- [ ] Not a task')] } });
  const { json } = await project.belay('run', '--goal', 'Count');
  expect(project.read(join(dirname(json.ledger), 'draft-plan.md'))).toBe('- [ ] Add one\n');
});

test('handoff files a seed once, and refuses evidence that is not distinct files of the repository', async () => {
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
});

const samples = join(root, '..', 'shared', 'protocol-samples');

test.skipIf(!existsSync(samples))('seeds from another project get their expected verdicts', async () => {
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
      exitCode === 0 ? 'valid' : /schema\.json#\//.test(json.error.message) ? 'refuse (schema)' : 'refuse (file check';
    expect([row[0], exitCode, row.at(-1).slice(0, verdict.length)]).toEqual([
      row[0],
      verdict === 'valid' ? 0 : 2,
      verdict,
    ]);
  }
});
