import { expect, test } from '@playwright/test';
import { launch } from '../support/app.ts';
import { startReceiver, tracksNamed } from '../support/night.ts';
import { Project } from '../support/project.ts';

test('a night is set up, and several tracks are handed over, queued and reported on', { tag: '@slow' }, async () => {
  const tracks = tracksNamed('export', 'login', 'search');
  await using project = new Project(tracks.files);
  using receiver = await startReceiver();
  project.script(tracks.held(project));
  await using belay = await launch(project);
  const { page, button, go, status, inspect } = belay;
  const names = (group: string) => page.getByRole('region', { name: group, exact: true }).getByRole('listitem');
  await expect(page.getByText('Talk about maths')).toBeVisible();

  await page.keyboard.press('Control+,');
  await page.getByLabel('Campaigns at once').fill('1');
  await page.getByLabel('Webhook').fill('ntfy.example.com/topic');
  await button('Save').click();
  await expect(page.getByRole('alert')).toContainText('starts with https://');
  await page.getByLabel('Webhook').fill(receiver.url);
  await button('Save').click();
  await button('ntfy').click();
  await expect(button('ntfy')).toHaveAttribute('aria-pressed', 'true');
  await button('Send a test message').click();
  await expect(page.getByText('Delivered')).toBeVisible();
  expect(await page.content()).not.toContain('secret-topic');
  await inspect('night-settings');

  await go('Autodev');
  await button(/^search/).click();
  await button('Start several…').click();
  for (const name of ['login', 'export']) await page.getByRole('checkbox', { name }).check();
  await inspect('start-several');
  await button('Start 3 tracks').click();
  await expect(names('Queued')).toHaveText([/^login/, /^export/]);
  await inspect('queue');

  await button(/export in/).click();
  await status('Queued');
  await expect(page.getByText('Behind 2 campaigns')).toBeVisible();
  await inspect('queued');
  await button('Stop').click();
  await status('Stopped');

  await go('Morning');
  for (const name of ['search', 'login']) tracks.release(project, name);
  await expect(names('Ready for review')).toHaveCount(2);
  await expect
    .poll(() => receiver.requests.map(({ url }) => url.searchParams.get('title')))
    .toEqual(['Belay can reach you here', 'search is ready for review', 'login is ready for review']);

  await page.keyboard.press('Control+,');
  await button('Remove the webhook').click();
  await expect(button('Send a test message')).toBeHidden();
  expect(project.read(`${project.belayHome}/config.toml`)).not.toContain('webhook');
});
