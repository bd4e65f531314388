import { expect, test } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launch, startToasts } from '../support/app.ts';
import { Project } from '../support/project.ts';

test(
  'one click starts a track, real OpenCode finishes it in the sandbox, and it is reviewed and merged',
  { tag: '@slow' },
  async () => {
    await using project = new Project();
    await using toasts = await startToasts();
    await using belay = await launch(project, { open: false });
    const { page, button, status, inspect } = belay;
    await expect(button('Try the demo')).toBeVisible();
    await inspect('welcome');
    await button('Try the demo').click();
    await expect(page.getByText('3 tasks for the agent')).toBeVisible();
    await expect(page.getByText('the model is a script')).toBeVisible();
    await inspect('track');

    await button('Start').click();
    await expect(page.getByRole('log').first()).toContainText('rounds every share down');
    await expect(page.getByRole('log').first()).toContainText('src/money.js');
    await inspect('running');
    await status('Ready for review');
    await toasts.shown('settle-up is ready for review');
    await expect(page.getByRole('region', { name: 'Tasks' }).getByText('Tests fail without the code')).toHaveCount(2);
    await button('Gates').click();
    await button(/1 test failed: spreads one debt/).click();
    await expect(page.getByRole('log', { name: 'Gate output' })).toContainText('AssertionError');
    await inspect('ready');

    await button('Review and merge').click();
    await expect(page.getByText('Merges cleanly into main')).toBeVisible();
    await expect(page.getByRole('region', { name: 'Changes' })).toContainText('Settling up');
    await inspect('review');
    await button('Merge…').click();
    await expect(page.getByText('already passed the gates')).toBeVisible();
    await inspect('merge');
    await button('Merge').click();
    await status('Merged');
    const repo = join(project.belayHome, 'demo', 'tabsplit');
    expect(project.git('-C', repo, 'log', '-1', '--format=%p').split(' ')).toHaveLength(2);
    expect(readFileSync(join(repo, 'src/settle.js'), 'utf8')).toContain('payments.push');
  },
);

test('a stuck run gives up with a toast that opens its report', { tag: '@slow' }, async () => {
  await using project = new Project();
  await using toasts = await startToasts();
  await using belay = await launch(project, { open: false });
  const { page, button, status, inspect, go } = belay;
  await button('Try the demo').click();
  await button(/^live-rates/).click();
  await button('Start').click();
  await status('Running');
  await go('Copilot');
  await toasts.shown('live-rates gave up');
  await toasts.click();

  await status('Gave up');
  await expect(page.getByRole('heading', { name: 'The agent could not make the tests pass' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Recommendation' })).toContainText(
    /External dependency missing.*ECONNREFUSED/s,
  );
  await expect(page.getByRole('img', { name: 'Failing tests by attempt: 1, 1, 1' })).toBeVisible();
  await inspect('report');

  await button('Review the finished part').click();
  await button('Merge…').click();
  await expect(page.getByLabel('What', { exact: false }).last()).toHaveValue('1');
  await button('Merge').click();
  await status('Merged');
  expect(project.git('-C', join(project.belayHome, 'demo', 'tabsplit'), 'ls-files', 'test')).toBe(
    'test/balances.test.js\ntest/currency.test.js\ntest/money.test.js',
  );
});
