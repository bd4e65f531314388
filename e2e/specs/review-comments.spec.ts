import { expect, test } from '@playwright/test';
import { promptsOf } from '../support/project.ts';
import { goToReview, numbered, openReview, reviewIn } from '../support/review.ts';
import { shellProject } from '../support/shell-project.ts';
import { planOf, planPath } from '../support/starter-files.ts';

const writes = (write, more = {}) => ({ write, reply: { no_red: 'Only words' }, ...more });

test('a comment survives scrolling, a reload and a second tab, by the keyboard alone', { tag: '@slow' }, async () => {
  await using project = shellProject();
  project.script({ red: writes({ 'a.txt': numbered(3), 'b.txt': numbered(600), 'c.txt': numbered(3) }) });
  const { json } = await project.run();
  await using belay = await openReview(project, { browser: true });
  const { page, button, changes, dialog } = belay;
  const second = await page.context().newPage();
  await second.goto(belay.panel.url);
  await goToReview(second);
  await page.bringToFront();
  await expect(changes).toContainText('line 3');

  const form = page.getByLabel('Comment on lines 1 to 3');
  await page.keyboard.press('c');
  await expect(form).toBeFocused();
  await page.keyboard.type('Just say');
  await page.keyboard.press('Escape');
  await expect(changes).toBeFocused();
  await changes.evaluate((element) => element.scrollTo(0, 8000));
  await expect(form).toHaveCount(0);
  await changes.evaluate((element) => element.scrollTo(0, 0));
  await expect(form).toHaveValue('Just say');
  await expect(changes).toBeFocused();

  await page.reload();
  await goToReview(page);
  await expect(page.getByRole('region', { name: 'Your comments' })).toContainText('Not added yet: Just say');
  await button('Merge…').press('Enter');
  await expect(dialog).toContainText('1 comment that the agent has not been sent');
  await page.keyboard.press('Escape');
  await form.press('End');
  await page.keyboard.type(' one');
  await page.keyboard.press('Control+Enter');
  await expect(button('Send back 1 comment')).toBeVisible();
  await expect(changes).toBeFocused();

  await expect(second.getByRole('button', { name: 'Send back 1 comment' })).toBeVisible();
  await reviewIn(second)
    .tree.getByRole('button', { name: /c\.txt/ })
    .press('Enter');
  await second.keyboard.press('v');
  await expect(page.getByText('1 of 4 files viewed')).toBeVisible();
  await page.bringToFront();
  await button('Edit the comment').press('Enter');
  await expect(form).toBeFocused();
  await form.fill('Just say two');
  await page.keyboard.press('Control+Enter');
  await expect(reviewIn(second).changes).toContainText('Just say two');
  await page.reload();
  await goToReview(page);
  await expect(button('Send back 1 comment')).toBeVisible();
  await belay.inspect('review-comments');

  await button('More actions').click();
  await page.getByRole('menuitem', { name: 'Discard…' }).click();
  const command = await dialog.locator('code').first().textContent();
  await dialog.getByRole('button', { name: 'Discard' }).click();
  await belay.status('Discarded');
  expect(project.git(...command.split(' ').slice(1))).toBe('');
  expect(project.git('rev-parse', `recovered-${json.id}`)).toBe(json.tasks[0].commit);
  await page.keyboard.press('c');
  await expect(changes).toContainText('has been discarded, so it takes no more comments');
  await expect(button('Add comment')).toHaveCount(0);
});

test('a comment follows its code, and all that comes of it is new', { tag: '@slow' }, async () => {
  await using project = shellProject({ [planPath]: planOf('Write', 'Insert'), 'old.txt': numbered(12, 'old') });
  const edited = numbered(12, 'old').replace('old 2\nold 3\n', 'new 2\nnew 3\n').replace('old 12', 'new 12');
  project.script({
    'red 1': writes({ 'a.txt': numbered(12), 'old.txt': edited }),
    'red 2': writes({ 'a.txt': numbered(20, 'above') + numbered(12).replace('line 5', 'five') }),
    'red review-1': writes({ 'first.txt': 'first\n' }, { wait: `${project.folder}/script/go` }),
    'red review-2': writes({ 'second.txt': 'second\n' }),
    'red review-3': writes({ 'third.txt': 'third\n' }),
  });
  const { json } = await project.run();
  await using belay = await openReview(project);
  const { page, button, changes, tree, scope } = belay;
  const add = async (lines, text) => {
    await page.keyboard.press('c');
    await page.getByLabel(`Comment on ${lines}`, { exact: true }).fill(text);
    await button('Add comment').click();
    await expect(button('Add comment')).toHaveCount(0);
  };
  await scope.selectOption({ label: 'Task 1: Write' });
  await page.getByLabel('Filter by file name').fill('a.txt');
  await expect(tree).toHaveText('Changesa.txt');
  for (const line of [10, 5]) {
    await changes.focus();
    await changes.locator(`[data-column-number="${line}"]`).click();
    await add(`line ${line}`, `About ${line}`);
  }
  await page.getByLabel('Filter by file name').fill('old.txt');
  await changes.locator('[data-column-number="2"][data-line-type=change-deletion]').click();
  await changes.locator('[data-column-number="3"][data-line-type=change-addition]').click({ modifiers: ['Shift'] });
  await changes.focus();
  await add('lines 2 to 3 and 2 removed lines', 'About both');
  await page.getByLabel('Filter by file name').fill('');

  await scope.selectOption('branch');
  const list = page.getByRole('region', { name: 'Your comments' });
  await expect(list).toContainText(/a\.txt, line 30About 10.*not in this diff.*line 5.*About 5/);
  await belay.inspect('review-followed-comments');
  await list.getByRole('button', { name: 'a.txt, line 30' }).click();
  await expect(page.getByText('You, on line 30')).toBeInViewport();

  await button('Send back 3 comments').click();
  await belay.status('Running');
  await page.getByText('Review', { exact: true }).click();
  await expect(page.getByText('The campaign is still running')).toBeVisible();
  await tree.getByRole('button', { name: 'old.txt' }).click();
  await expect(changes).toContainText('new 2');
  await page.keyboard.press('n');
  await page.keyboard.press('n');
  await page.keyboard.press('c');
  const form = page.getByLabel('Comment on line 12 and 1 removed line');
  await expect(form).toBeFocused();
  await page.keyboard.type('Typed while');
  project.write({ [`${project.folder}/script/go`]: '' });
  await belay.status('Ready for review');
  await page.keyboard.type(' commits arrive');
  await expect(form).toHaveValue('Typed while commits arrive');
  await button('Discard').click();
  await expect(tree).toContainText('third.txt');
  await scope.selectOption('new');
  await expect(tree).toHaveText('Changesfirst.txtsecond.txtthird.txt');
  const prompts = promptsOf(json).join();
  expect(prompts).toMatch(/a\.txt, line 30:\s+```text\s+line 10\s/);
  expect(prompts).toMatch(/a\.txt, line 5, in commit \w+\. That has changed since, and was:\s+```text\s+line 5\s/);
  expect(prompts).toMatch(/```diff\s+-old 2\s+-old 3\s+\+new 2\s+\+new 3\s/);
});
