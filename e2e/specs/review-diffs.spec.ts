import { expect, test } from '@playwright/test';
import { Project } from '../support/project.ts';
import { numbered, openReview } from '../support/review.ts';
import { shellProject } from '../support/shell-project.ts';
import { sourceFor } from '../support/starter-files.ts';

const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('every kind of file says what changed, and takes a comment', { tag: '@slow' }, async () => {
  await using project = shellProject();
  project.commit({
    'latin.txt': Buffer.from('café\n', 'latin1'),
    'data.bin': '\0abc',
    'endings.txt': 'a\nb\n',
    'shorter.txt': numbered(20),
    'giant.js': numbered(50_000, 'const before ='),
  });
  const sh = String.raw`printf 'caf\350\n' > latin.txt; echo ${pixel} | base64 -d > logo.png; seq -f 'let after = %g' 50000 > giant.js`;
  const write = { 'data.bin': '\0abcde', 'endings.txt': 'a\r\nb\r\n', 'shorter.txt': numbered(18) };
  project.script({ red: { sh, write, reply: { no_red: 'Only data' } } });
  await project.run();
  await using belay = await openReview(project);
  const { page, button, changes, tree } = belay;
  for (const [path, words, lines] of [
    ['data.bin', 'Binary file changed: 4 → 6 bytes', 'the whole file'],
    ['logo.png', '70 bytes', 'the whole file'],
    ['endings.txt', 'Only line endings changed: LF → CRLF', 'lines 1 to 2 and 2 removed lines'],
    ['latin.txt', 'cafè', 'line 1 and 1 removed line'],
    ['shorter.txt', 'line 20', 'lines 19 to 20'],
  ]) {
    await tree.getByRole('button', { name: path }).click();
    await expect(changes).toContainText(words);
    await page.keyboard.press('c');
    await expect(page.getByLabel(`Comment on ${lines}`, { exact: true })).toBeFocused();
    await page.keyboard.type(`About ${path}`);
    await page.keyboard.press('Control+Enter');
    await expect(button('Add comment')).toHaveCount(0);
  }
  await expect(button('Send back 5 comments')).toBeVisible();
  await tree.getByRole('button', { name: 'data.bin' }).click();
  await belay.inspect('review-kinds-of-file');

  await tree.getByRole('button', { name: 'giant.js' }).click();
  await button('Load the diff of giant.js').click();
  await expect(changes).toContainText('const before = 3');
  await changes.evaluate((element) => element.scrollBy(0, 1_500_000));
  await expect(changes).toContainText('let after =');
});

test('a long list of tests says how many more there are', { tag: '@slow' }, async () => {
  await using project = new Project({ 'src/one.js': sourceFor('none') });
  const tests = `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { value } from '../src/one.js';\nfor (let n = 0; n < 71; n++) test('case ' + n, () => assert.equal(value, 'one'));\n`;
  project.script({
    red: { write: { 'test/one.test.js': tests } },
    green: { write: { 'src/one.js': sourceFor('one') } },
  });
  await project.run();
  await using belay = await openReview(project);
  await belay.scope.selectOption({ label: 'Task 1: Add one' });
  await expect(belay.changes).toContainText('and 21 more');
});
