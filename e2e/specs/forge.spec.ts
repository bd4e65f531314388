import { expect, test } from '@playwright/test';
import { launch } from '../support/app.ts';
import { hasGitea, startGitea } from '../support/gitea.ts';
import { honest } from '../support/starter-files.ts';

test('an issue is picked, its pull request opened, and a comment sent back', { tag: '@slow' }, async () => {
  test.skip(!hasGitea, 'it needs gitea, which `npm run test:all -- forge` fetches');
  await using gitea = await startGitea();
  await using project = await gitea.project();
  const { owner, other } = gitea;
  await other('POST', `${project.api}/issues`, { title: 'Count to one', body: '- [ ] Add one' });
  await other('POST', `${project.api}/issues`, { title: 'A <b>bold</b> idea' });
  project.commit({ 'NOTES.md': 'Not pushed yet\n' });
  project.script({ ...honest(1, 'one'), ...honest('review-1', 'two') });
  await using belay = await launch(project);
  const { page, button, inspect } = belay;
  const dialog = page.getByRole('dialog');
  await belay.go('Autodev');
  await button('New track').first().click();
  await button('Start from an issue instead').click();
  await expect(dialog).toContainText('A <b>bold</b> idea');
  await dialog.getByRole('radio', { name: 'Count to one' }).check();
  await inspect('issue-picker');
  await button('Make the plan').click();
  await button('What the agent is told of the issue').click();
  await expect(page.getByText('Opened by: other')).toBeVisible();
  await inspect('issue-plan');
  await button('Approve and start').click();
  await button('Review and merge').click();

  await button('Open a pull request…').click();
  const branch = 'autodev/issue-1-count-to-one';
  await expect(dialog).toContainText(`${branch} in ${gitea.url}/${project.path} (origin)`);
  await expect(button('Push and open a draft')).toBeDisabled();
  await dialog.getByRole('checkbox', { name: 'Also publish 1 commit of yours' }).check();
  await button('Its text').click();
  await expect(dialog.getByRole('table')).toContainText('Add one');
  await inspect('pull-request');
  expect(project.tipOnForge(branch)).toBe('');
  await button('Push and open a draft').click();
  await expect(button('Pull request #3 is open.')).toBeVisible();

  const comments = [{ path: 'src/one.js', new_position: 1, body: 'Add two as well' }];
  await other('POST', `${project.api}/pulls/3/reviews`, {
    event: 'COMMENT',
    body: '![x](http://127.0.0.1:9/a.png)',
    comments,
  });
  await other('POST', `${project.api}/statuses/${project.tipOnForge(branch)}`, {
    context: 'lint',
    state: 'failure',
    description: 'Too long',
  });
  await button('Check again').click();
  await expect(button('2 comments, 1 failed check…')).toBeVisible();
  await inspect('pull-request-bar');
  await button('2 comments, 1 failed check…').click();
  await dialog.getByRole('checkbox', { name: 'other commented on src/one.js:1' }).check();
  await inspect('feedback');
  await button('Send back 1 task').click();
  await expect(dialog).toBeHidden();
  await button('Review and merge').click();
  await expect(page.getByText('It lacks the campaign’s latest commits.')).toBeVisible();
  await button('Update the pull request…').click();
  await button('Push and update').click();
  await expect(dialog).toBeHidden();

  await owner('PATCH', `${project.api}/pulls/3`, { title: 'Ready' });
  await expect(() => owner('POST', `${project.api}/pulls/3/merge`, { Do: 'squash' })).toPass();
  await button('Check again').click();
  await belay.status('Merged');
});
