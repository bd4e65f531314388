import { expect, test } from '@playwright/test';
import { openReview } from '../support/review.ts';
import { shellProject } from '../support/shell-project.ts';
import { planOf, planPath } from '../support/starter-files.ts';

const writes = (write) => ({ write, reply: { no_red: 'Only words' } });

test('a merge says first what blocks it and what it leaves, and the rest merges later', { tag: '@slow' }, async () => {
  await using project = shellProject({ [planPath]: planOf('One', 'Two', 'Three') });
  project.script(Object.fromEntries([1, 2, 3].map((n) => [`red ${n}`, writes({ [`${n}.txt`]: `${n}\n` })])));
  await project.run();
  await using belay = await openReview(project);
  const { page, button, tree, dialog, scope } = belay;
  await expect(page.getByText('Merges cleanly')).toBeVisible();
  project.write({ '1.txt': 'Mine\n' });
  await button('Merge…').click();
  await expect(dialog).toContainText('would overwrite your uncommitted work in 1.txt');
  await expect(button('Merge')).toBeDisabled();
  await belay.inspect('merge-blocked');
  project.write({ '1.txt': null });
  await button('Check again').click();
  await expect(button('Merge')).toBeEnabled();

  const message = dialog.getByRole('textbox', { name: 'Message' });
  await message.fill(`${await message.inputValue()}\n\nMy words.`);
  await button('Cancel').click();
  await button('Merge…').click();
  await dialog.getByRole('combobox', { name: /^What/ }).selectOption('1');
  await expect(dialog).toContainText('This leaves out task 2 “Two”, task 3 “Three”');
  await belay.inspect('merge-part');
  await button('Merge').click();
  await belay.status('Partly merged');
  expect(project.git('log', '-1', '--format=%b')).toBe('- One (checked)\n\nMy words.');
  await expect(page.getByText(/Not merged: task 2 “Two”, task 3 “Three”/)).toBeVisible();
  await expect(tree).toHaveText(/^Changes.*plan\.md2\.txt3\.txt$|^Changes2\.txt3\.txt.*plan\.md$/);
  await belay.inspect('review-partly-merged');
  await scope.selectOption('merged');
  await expect(tree).toContainText('1.txt');

  await button('Merge the rest…').click();
  await expect(message).toHaveValue(/^[^\n]+\n\n- Two \(checked\)\n- Three \(checked\)$/);
  await button('Merge').click();
  await expect(button('Undo the last merge')).toBeVisible();
  await belay.status('Merged');
  expect(project.read('3.txt')).toBe('3\n');
});

test('a failed merged result stays in view, and the agent mends it', { tag: '@slow' }, async () => {
  await using project = shellProject({ 'belay.toml': 'checks = ["test ! -e veto"]' });
  project.script({ red: writes({ 'one.txt': 'one\n' }), 'green conflict-1': { sh: 'rm veto' } });
  await project.run();
  project.commit({ veto: 'no\n', 'mine.txt': 'mine\n' });
  await using belay = await openReview(project);
  const { page, button, dialog, tree, scope } = belay;
  await button('Merge…').click();
  await button('Merge').click();
  await expect(dialog.getByRole('alert')).toContainText('not green');
  await button('Cancel').click();
  await expect(page.getByText('It is not green once merged with trunk')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Gates' })).toContainText(/merge-result: .*test ! -e veto/);
  await expect(button('Have the agent mend it')).toBeVisible();
  await belay.inspect('review-failed-merge');
  await button('Back to the campaign').click();
  await expect(page.getByRole('region', { name: 'Gates' })).toContainText(/merge\s*Failed/);
  await button('Review and merge').click();

  await button('Merge…').click();
  await page.getByLabel('Why merge work that is not green?').fill('In a hurry');
  await button('Merge anyway').click();
  await expect(page.getByText(/though it was not green/)).toBeVisible();
  await expect(page.getByText('Your reason for merging: “In a hurry”')).toBeVisible();
  await belay.inspect('review-merged-anyway');
  await button('Have the agent mend it').click();
  await button('Review and merge').click();
  await expect(tree).toHaveText('Changesveto');
  await scope.selectOption('new');
  await expect(tree).toHaveText('Changesveto');
  await button('Merge the rest…').click();
  await button('Merge').click();
  await expect(button('Undo the last merge')).toBeVisible();
  expect(project.git('ls-files', 'veto')).toBe('');
});

test('the task that resolved a conflict shows only the resolution', { tag: '@slow' }, async () => {
  await using project = shellProject({ 'notes.txt': 'first\n' });
  project.script({
    red: writes({ 'notes.txt': 'the branch\n', 'one.txt': 'one\n' }),
    'green conflict-1': { write: { 'notes.txt': 'both\n' } },
  });
  await project.run();
  project.commit({ 'notes.txt': 'the base\n', 'mine.txt': 'mine\n' });
  await using belay = await openReview(project);
  const { button, changes, tree, scope } = belay;
  await button('Resolve with the agent').click();
  await button('Review and merge').click();
  for (const choice of [{ index: 3 }, 'new']) {
    await scope.selectOption(choice);
    await expect(tree).toHaveText('Changesnotes.txt');
    await expect(changes).toContainText(/<{7}.*the base.*the branch.*both/s);
    await belay.inspect('review-resolution');
  }
});
