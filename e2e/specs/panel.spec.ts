import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { WebSocket } from 'ws';
import { launch, startToasts } from '../support/app.ts';
import { openTunnel, servedBy } from '../support/panel.ts';
import { Project, readLines } from '../support/project.ts';

// These run in Chromium even where there is Electron.

test('through a tunnel that keeps breaking, the demo goes from its start to one merge', { tag: '@slow' }, async () => {
  await using project = new Project();
  await using toasts = await startToasts();
  await using belay = await launch(project, { open: false, browser: true });
  const { page, panel, button, status, inspect } = belay;
  using tunnel = await openTunnel(panel.port);
  await page.goto(`http://localhost:${tunnel.port}/#token=${panel.token}`);
  await button('Try the demo').click();
  expect(page.url()).not.toContain(panel.token);
  await button('Start').click();
  await expect(page.getByRole('log').first()).toContainText('rounds every share down');
  await expect(page.locator('.markdown code').first()).toBeVisible();
  await page.evaluate(() => (globalThis.samePage = true));

  tunnel.cut();
  const reconnecting = page.getByRole('alert').filter({ hasText: 'Reconnecting' });
  await expect(reconnecting).toBeVisible();
  await inspect('panel-reconnecting');
  const repo = join(project.belayHome, 'demo', 'tabsplit');
  const [{ ledger }] = (await project.belay('status', '--repo', repo)).json;
  const campaign = async () => (await project.belay('status', '--repo', repo)).json[0];
  await expect.poll(async () => (await campaign()).status, { timeout: 240_000 }).toBe('ready');
  await status('Running');
  tunnel.mend();
  await status('Ready for review');
  await expect(reconnecting).toBeHidden();
  await toasts.shown('settle-up is ready for review');
  await expect(page.getByRole('region', { name: 'Tasks' }).getByText('Tests fail without the code')).toHaveCount(2);
  await expect(page.getByRole('log').first().getByText('rounds every share down')).toHaveCount(1);

  await button('Review and merge').click();
  await expect(page.getByRole('region', { name: 'Changes' })).toContainText('Settling up');
  await button('Merge…').click();
  await expect(page.getByText('already passed the gates')).toBeVisible();
  // The merge is made, and its answer is lost.
  tunnel.deafen();
  await button('Merge').click();
  await expect.poll(async () => (await campaign()).status).toBe('merged');
  tunnel.cut();
  await expect(page.getByText('Reconnecting…')).toBeVisible();
  tunnel.mend();
  await expect(page.getByRole('dialog')).toBeHidden();
  await status('Merged');
  expect(readLines(ledger).filter(({ type }) => type === 'merged')).toHaveLength(1);
  expect(project.git('-C', repo, 'log', '--merges', '--format=%h').split('\n')).toHaveLength(1);
  expect(await page.evaluate(() => globalThis.samePage)).toBe(true);

  const carriers = tunnel.requests().matchAll(new RegExp(`^([\\w-]+).*${panel.token}`, 'gm'));
  expect(new Set([...carriers].map(([, name]) => name.toLowerCase()))).toEqual(
    new Set(['authorization', 'sec-websocket-protocol']),
  );
});

test(
  'the page stands in for the desktop’s dialogs, and asks for its link when the server starts anew',
  { tag: '@slow' },
  async () => {
    await using project = new Project();
    const visits = [];
    const site = createServer((request, response) => response.end(String(visits.push(request.headers))));
    await once(site.listen(0, '127.0.0.1').unref(), 'listening');
    const docs = `http://127.0.0.1:${(site.address() as AddressInfo).port}/docs`;
    project.script({ red: { write: { 'notes.txt': 'A note\n' }, say: `[docs](${docs})`, reply: { no_red: 'Notes' } } });
    const { json } = await project.run();
    await using belay = await launch(project, { open: false, browser: true });
    const { page, panel, button, inspect, go } = belay;

    await button('Open a repository').click();
    await button('Up one folder').click();
    await expect(button('maths repo é repository')).toBeVisible();
    await inspect('panel-folder');
    await button('maths repo é repository').click();
    await page.keyboard.press('Enter');
    await expect(page).toHaveTitle(/maths repo/);

    await go('Autodev');
    await button('docs').click();
    await expect(page.getByRole('dialog')).toContainText(docs);
    await inspect('panel-link');
    expect(visits).toEqual([]);
    const [tab] = await Promise.all([page.context().waitForEvent('page'), button('Open').click()]);
    await tab.waitForURL(docs);
    expect([visits[0].referer, visits[0].cookie, await tab.evaluate(() => opener)]).toEqual([
      undefined,
      undefined,
      null,
    ]);
    // Another site in the same browser is turned away, even if it has learnt the token.
    const admitted = ({ port, token }) =>
      new Promise((resolve) => {
        const socket = new WebSocket(`ws://127.0.0.1:${port}/api`, ['belay', token]);
        socket.onopen = () => resolve(true);
        socket.onerror = () => resolve(false);
      });
    const key = { port: panel.port, token: panel.token };
    expect([await tab.evaluate(admitted, key), await page.evaluate(admitted, key)]).toEqual([false, true]);
    await tab.close();

    await page.route('**/ReviewView-*.js', (route) => route.abort());
    await page.reload();
    await go('Autodev');
    await expect(page.getByText('Part of this page could not be loaded')).toBeVisible();
    await page.unrouteAll();
    await Promise.all([page.waitForEvent('load'), button('Reload').click()]);
    await go('Autodev');

    await button('More actions').click();
    await page.getByRole('menuitem', { name: 'Show the workspace' }).click();
    await button('Copy the path').click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(json.workspace);

    await page.keyboard.press('Control+k');
    await page.getByRole('combobox').fill('dark');
    await page.keyboard.press('Enter');
    await page.reload();
    await go('Autodev');
    await button('Review and merge').click();
    await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(20, 21, 24)');
    await expect(page.locator('diffs-container').first()).toHaveCSS('color-scheme', 'dark');

    await panel[Symbol.asyncDispose]();
    await using again = await servedBy(project.spawn('serve', '--json', `--port=${panel.port}`));
    await expect(page.getByRole('heading', { name: 'This page needs its link' })).toBeVisible();
    await inspect('panel-refused');
    await page.goto(again.url);
    await expect(page.getByRole('region', { name: 'Changes' })).toBeVisible();
  },
);
