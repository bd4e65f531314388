import { expect, test } from '@playwright/test';
import { Project, promptsOf } from '../support/project.ts';
import { numbered, openReview } from '../support/review.ts';
import { shellProject } from '../support/shell-project.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('a review leads with evidence and risk, and comments go back to the agent as tasks', async () => {
  await using project = new Project({
    [planPath]: planOf('Add one', 'Tidy up', '[manual] Look at it'),
    'notes.txt': numbered(60),
    'old-name.txt': 'Unchanged words\n',
  });
  const tidy = `rm test/zero.test.js; mv old-name.txt new-name.txt; sed -i 's/^line 30$/line thirty/' notes.txt; echo ${pixel} | base64 -d > logo.png; echo "key = 'AKIA$(printf 'A%.0s' {1..16})'" > settings.py`;
  project.script({
    ...honest(1, 'one'),
    'red 2': {
      sh: tidy,
      write: { '.github/workflows/ci.yml': 'on: push\n', 'yarn.lock': 'locked down\n' },
      reply: { no_red: 'Only tidying', changed_tests: 'Zero is obsolete' },
    },
    'red review-1': {
      write: { 'src/one.js': `// The first number.\n${sourceFor('one')}` },
      reply: { no_red: 'Only a comment' },
    },
  });
  const { json } = await project.run();
  {
    await using belay = await openReview(project);
    const { page, button, changes, tree, inspect } = belay;
    await expect(page.getByRole('region', { name: 'Tasks by proof' })).toContainText(/1 proven.*1 checked.*1 manual/);
    await expect(page.getByRole('region', { name: 'Why tests were changed' })).toContainText('Zero is obsolete');
    await expect(page.getByRole('region', { name: 'Doubts' })).toContainText('test/zero.test.js');
    await expect(tree).toContainText(
      /^Look firsttest\/zero\.test\.jssettings\.py\.github\/workflows\/ci\.ymllogo\.pngChanges.*Generatedyarn\.lock$/,
    );
    expect(project.git('rev-parse', 'autodev/maths')).toBe(json.tasks[1].commit);
    await page.getByRole('checkbox', { name: /Look at it/ }).check();
    await inspect('review-risks');

    await tree.getByRole('button', { name: /logo\.png/ }).click();
    await expect(changes.getByRole('img', { name: 'logo.png, after' })).toBeVisible();
    await tree.getByRole('button', { name: /new-name\.txt, renamed/ }).click();
    await expect(changes).toContainText('Renamed from old-name.txt');
    await page.keyboard.press('j');
    await expect(tree.getByRole('button', { name: /notes\.txt/ })).toHaveAttribute('aria-current', 'true');
    await expect(changes.locator('[data-diff-span]')).toContainText(['30', 'thirty']);
    await expect(changes.locator('[data-diff-span]').first()).not.toHaveCSS('background-color', 'rgba(0, 0, 0, 0)');
    await expect(changes).not.toContainText('line 20');
    await changes.locator('[data-expand-button]:visible').first().click();
    await expect(changes).toContainText('line 20');
    await page.keyboard.press('v');
    await tree.getByRole('button', { name: /yarn\.lock/ }).click();
    await button('Load the diff of yarn.lock').click();
    await expect(changes).toContainText('locked down');

    await page.getByLabel('Search the changes').fill('ONE WORKS');
    await page.keyboard.press('Enter');
    await expect(tree).toHaveText('Changes testone.test.js');
    await expect(page.locator('[data-search-panel-overlay]')).toBeAttached();
    await expect(page.getByLabel('Search the changes')).toBeFocused();
    await page.getByLabel('Search the changes').fill('');
    await page.getByLabel('Filter by file name').fill('src/');
    await expect(tree).toHaveText('Changes srcone.js');
    await button('Wrap long lines').click();
    await expect(changes.locator('[data-overflow=scroll]').first()).toBeVisible();
    await button('Show split diffs').click();
    await changes.locator('[data-column-number="1"]').last().hover();
    await changes.locator('[data-utility-button]').click();
    await page.getByLabel('Comment on line 1').fill('Say what this is');
    await inspect('review-comment');
    await button('Add comment').click();
    await expect(button('Send back 1 comment')).toBeVisible();
  }
  await using belay = await openReview(project);
  const { page, button, changes, tree } = belay;
  await expect(page.getByText('1 of 10 files viewed')).toBeVisible();
  await expect(page.getByRole('checkbox', { name: /Look at it/ })).toBeChecked();
  await page.getByLabel('What to review').selectOption({ label: 'Task 1: Add one' });
  await expect(page.getByRole('region', { name: /^Tests fail without the code/ })).toContainText('test/one.test.js');
  await button(/Before: 1 test fails/).click();
  await expect(page.getByRole('log', { name: 'Gate output' })).toContainText('ERR_MODULE_NOT_FOUND');
  await belay.inspect('review-task');

  await button('Send back 1 comment').click();
  await expect(page.getByRole('region', { name: 'Tasks' })).toContainText(/review-1 Say what this is.*Tests pass/);
  expect(promptsOf(json).at(-1)).toMatch(/src\/one\.js, line 1.*export const value.*Say what this is/s);
  await button('Review and merge').click();
  await page.getByLabel('What to review').selectOption('new');
  await expect(tree).toHaveText('Changes srcone.js');
  await expect(changes).toContainText('The first number');
  await changes.focus();
  await page.keyboard.press('c');
  await button('Ask copilot').click();
  await expect(page.getByText('Attached: src/one.js, line 1')).toBeVisible();
});

test('a conflict is shown, resolved by the agent, merged and undone', { tag: '@slow' }, async () => {
  await using project = new Project();
  project.script({
    ...honest(1, 'one'),
    'green conflict-1': { write: { 'src/one.js': `${sourceFor('one')}export const digit = 1;\n` } },
  });
  await project.run();
  project.commit({ 'src/one.js': 'export const digit = 1;\n' });
  project.write({ 'src/zero.js': `${sourceFor('zero')}// My own edit\n` });
  const before = project.git('rev-parse', 'HEAD');
  await using belay = await openReview(project);
  const { page, button, status } = belay;
  await expect(page.getByText('Conflicts with trunk in src/one.js')).toBeVisible();
  await belay.inspect('review-conflict');
  await button('Resolve with the agent').click();
  await expect(page.getByRole('region', { name: 'Tasks' })).toContainText(/resolve its conflicts.*Tests pass/);
  await button('Review and merge').click();
  await expect(page.getByText('Merges cleanly into trunk')).toBeVisible();

  await button('Merge…').click();
  await page.getByRole('combobox', { name: /^How/ }).selectOption('squash');
  await page.getByLabel('Message').fill('Teach it one');
  await button('Merge').click();
  await status('Merged');
  expect([project.git('log', '-1', '--format=%s %P'), project.git('status', '--porcelain')]).toEqual([
    `Teach it one ${before}`,
    ' M src/zero.js',
  ]);
  await button('Undo the merge').click();
  await status('Ready for review');
  expect([project.git('rev-parse', 'HEAD'), project.git('status', '--porcelain')]).toEqual([before, ' M src/zero.js']);
});

test(
  'a merged result that is not green shows its gate live, and merges only with a reason',
  { tag: '@slow' },
  async () => {
    await using project = new Project({
      'belay.toml': `checks = ["if [ -e veto ]; then echo Deliberating; until [ -e ~/go ]; do sleep 0.1; done; false; fi"]`,
    });
    project.script(honest(1, 'one'));
    const { json } = await project.run();
    project.commit({ veto: '' });
    await using belay = await openReview(project);
    const { page, button } = belay;
    await button('Merge…').click();
    await button('Merge').click();
    await expect(page.getByRole('log', { name: 'Gate output' })).toContainText('Deliberating\n');
    project.write({ [`${project.repo}.belay/.w1/home/go`]: '' });
    await expect(page.getByRole('alert')).toContainText('The merged result is not green');
    await page.getByLabel('Why merge work that is not green?').fill('The veto is mine');
    await belay.inspect('merge-override');
    await button('Merge anyway').click();
    await belay.status('Merged');
    expect(project.read(json.ledger)).toContain('"override":"The veto is mine"');
  },
);

test(
  'with a giant lockfile, a giant bundle and 3,000 files, the list shows and giants load on request',
  { tag: '@slow' },
  async () => {
    await using project = new Project();
    const sh =
      'mkdir many; for n in $(seq 1000 3999); do echo "file $n" > many/$n.txt; done; seq -f "locked %g" 50000 > Cargo.lock; head -c 5000000 /dev/zero | tr "\\0" x > a-bundle.js';
    project.script({ red: { sh, reply: { no_red: 'Only data' } } });
    await project.run();
    await using belay = await openReview(project);
    const { page, button, changes, tree } = belay;
    await expect(page.getByText('0 of 3,003 files viewed')).toBeVisible();
    await expect(changes).toContainText('file 1000');
    await expect(changes).not.toContainText('xxxxxxxx');
    await tree.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await tree.getByRole('button', { name: /Cargo\.lock/ }).click();
    await button('Load the diff of Cargo.lock').click();
    await expect(changes).toContainText('locked 3');
    await page.getByLabel('Filter by file name').fill('bundle');
    await button('Load the diff of a-bundle.js').click();
    await expect(changes).toContainText('xxxxxxxx');
  },
);

test('the review follows a renamed and rewritten base, and shows the user’s own commit', { tag: '@slow' }, async () => {
  await using project = shellProject();
  project.commit({ 'secret.txt': 'hunter2\n' });
  project.script(honest(1, 'one'));
  const { workspace } = (await project.run()).json;
  project.write({ [`${workspace}/fix.txt`]: 'Mine.\n' });
  project.git('-C', workspace, 'add', 'fix.txt');
  project.git('-C', workspace, 'commit', '-m', 'Mend a typo');
  project.git('reset', '--hard', 'HEAD^');
  project.git('branch', '-m', 'trunk', 'main');
  project.git('branch', 'release');

  await using belay = await openReview(project);
  const { page, button, tree, inspect } = belay;
  await expect(page.getByRole('region', { name: 'Your commits' })).toContainText('Mend a typo');
  await expect(tree).toContainText('fix.txt');
  await expect(page.getByText(/trunk has been renamed\. Merges cleanly into main/)).toBeVisible();
  await expect(page.getByText(/1 commit that main does not have/)).toBeVisible();
  await inspect('review-renamed-base');
  await button('Merge…').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('combobox', { name: 'Into' }).selectOption('release');
  await expect(dialog).toContainText('that release does not have');
  await inspect('merge-into');
  await dialog.getByRole('button', { name: 'Merge', exact: true }).click();
  await expect(page.getByText(/Merged into release/)).toBeVisible({ timeout: 90_000 });
  expect(project.git('diff', '--name-only', 'main', 'release').split('\n')).toEqual([
    planPath,
    'fix.txt',
    'src/one.js',
    'test/one.test.js',
  ]);
});
