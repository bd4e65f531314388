import { expect, test } from '@playwright/test';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { claim, ledgerOf, packOf, packPath } from '../support/protocol.ts';
import { honest } from '../support/starter-files.ts';

test('a project’s gates show in the live view, where a person passes theirs', { tag: '@slow' }, async () => {
  await using project = new Project({
    [packPath]: packOf({ integrate: { licences: 'echo all fine', 'sign-off': null } }),
  });
  project.script(honest(1, 'one'));
  await project.run();
  await using belay = await launch(project);
  const { page, button, go, status, inspect } = belay;
  await go('Autodev');
  await status('Waiting for you');
  const gates = page.getByRole('region', { name: 'Gates' });
  await expect(gates.getByRole('listitem').filter({ hasText: 'Project’s own' })).toHaveText([
    /licences.*Passed/,
    /sign-off.*Waiting for you/,
  ]);
  await gates.getByRole('button', { name: 'licences' }).click();
  await gates.getByRole('button', { name: 'echo all fine passed' }).click();
  await expect(gates.getByLabel('Gate output')).toContainText('exit code 0');
  await inspect('project-gates');
  await button('See the changes').click();
  await expect(page.getByText('one.test.js').first()).toBeVisible();
  await button('Back to the campaign').click();
  await button('Approve and go on').click();
  await status('Ready for review');
  await expect(gates.getByRole('listitem').filter({ hasText: 'sign-off' })).toContainText('Passed');
});

test('a ledger written without Belay opens as self-reported, with nothing to merge', async () => {
  await using project = new Project();
  const title = 'Add one <img src=x onerror=alert(1)>';
  project.write(
    ledgerOf(
      'autodev/maths',
      claim('1', 'red', 1, { reason: 'One new test fails.' }),
      claim('1', 'green', 1, { verdict: 'fail' }),
      claim('1', 'green', 0),
      { type: 'concluded', subject: '1', title, outcome: 'proven', commit: '3c4d5e6f' },
      { type: 'ended', status: 'ready', signal: null, reason: 'Every task is done.', report: null },
      'Not a row',
    ),
  );
  await using belay = await launch(project);
  const { page, go, inspect } = belay;
  await go('Autodev');
  await page.getByRole('region', { name: 'Self-reported' }).getByRole('button', { name: 'autodev/maths' }).click();
  await expect(page.getByRole('note')).toContainText('Belay ran none of these commands');
  await expect(page.getByRole('region', { name: 'Self-reported verdicts' }).getByRole('listitem')).toHaveText([
    /red.*Says it passed/,
    /green.*Says it failed/,
    /green.*Says it passed/,
  ]);
  await expect(page.getByRole('region', { name: 'Self-reported outcomes' })).toContainText(title);
  await expect(page.getByRole('alert')).toContainText('Line 7');
  await expect(page.getByRole('button', { name: /merge|review/i })).toHaveCount(0);
  await inspect('self-reported');
});
