import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { sourceFor, testFor } from '../support/starter-files.ts';

test('prove judges anybody’s commits by the settings at the start, and leaves the repository as it was', async () => {
  await using project = new Project({
    'belay.toml': `test = 'node --test --test-reporter=junit --test-reporter-destination=$BELAY_REPORT'`,
  });
  project.proveFully();
  project.git('switch', '--quiet', '--create', 'feature');
  project.commit({ 'src/one.js': sourceFor('one'), 'test/one.test.js': testFor('one') });
  project.commit({
    'NOTES.md': 'OAuth',
    'test/notes.test.js':
      "import assert from 'node:assert';\nimport fs from 'node:fs';\nimport { test } from 'node:test';\ntest('login', () => assert(fs.existsSync('NOTES.md')));\n",
  });
  project.commit({});
  project.commit({ 'src/zero.js': sourceFor('broken'), 'belay.toml': 'test = "true"' });
  const refs = project.git('for-each-ref');

  const { exitCode, json } = await project.belay('prove', '--each');
  expect([exitCode, json.map(({ proof }) => proof)]).toEqual([4, ['proven', 'checked', 'claimed', 'failed']]);
  expect(json[0]).toMatchObject({
    from: project.git('rev-parse', 'trunk'),
    to: project.git('rev-parse', 'HEAD~3'),
    doubts: [],
  });
  expect(json[3]).toMatchObject({
    reason: expect.stringContaining('zero works'),
    doubts: [{ kind: 'test_setup', path: 'belay.toml' }],
  });
  expect([project.git('for-each-ref'), project.git('status', '--porcelain')]).toEqual([refs, '']);

  project.script({
    review: { reply: { criteria: [{ text: 'Counts to <two>', met: false, test: null }], findings: [] } },
  });
  const asked = await project.spawn('prove', 'trunk..HEAD~3', '--task', 'Count to two', '--markdown');
  expect([asked.exitCode, asked.stdout]).toEqual([
    0,
    expect.stringMatching(/^### \w+\.\.\w+ checked[^]*A model objects: Counts to \\<two\\>/),
  ]);
});

test('a range that cannot be judged is refused with the remedy', async () => {
  await using project = new Project();
  for (const [args, words] of [
    [[], 'no commits beyond its base'],
    [['HEAD'], 'FROM..TO'],
    [['nowhere..HEAD'], 'no commit "nowhere"'],
  ] as const)
    expect(await project.belay('prove', ...args)).toMatchObject({
      exitCode: 2,
      json: { error: { message: expect.stringContaining(words) } },
    });
});
