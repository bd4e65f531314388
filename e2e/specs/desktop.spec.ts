import { once } from 'node:events';
import { mkdirSync, open, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { execa } from 'execa';
import {
  desktopEnv,
  electronBinary,
  electronFlags,
  hasElectron,
  launch,
  needsElectron,
  startToasts,
} from '../support/app.ts';
import { Project, root } from '../support/project.ts';
import { honest, planOf, planPath } from '../support/starter-files.ts';

test(
  'a campaign from the CLI appears by itself, and one from the window outlives a killed app',
  { tag: '@slow' },
  async () => {
    await using project = new Project({ 'other.md': planOf('Add one') });
    const release = join(project.folder, 'script', 'go');
    project.script({
      ...honest(1, 'one'),
      'green 1': { ...honest(1, 'one')['green 1'], sh: `until [ -e '${release}' ]; do sleep 0.1; done` },
    });
    await using first = await launch(project);
    await first.go('Autodev');
    await first.button('Start').click();
    await expect(first.page.getByText('Task 1: the agent is making the tests pass')).toBeVisible();
    await project.belay('run', 'other.md', '--detach');
    await expect(first.button('Autodev, 2 running or waiting for you')).toBeVisible();
    await expect(first.page.getByRole('region', { name: 'Campaigns' })).toContainText('other');
    const closed = hasElectron ? first.app.waitForEvent('close') : once(first.app.process().stdout, 'close');
    first.app.process().kill('SIGKILL');
    await closed;
    await first.app.close().catch(() => {});

    await using second = await launch(project);
    if (hasElectron)
      await second.app.evaluate(({ BrowserWindow }) => {
        globalThis.progress = [];
        BrowserWindow.getAllWindows()[0].setProgressBar = (value) => globalThis.progress.push(value);
      });
    await second.go('Morning');
    await expect(second.page.getByRole('region', { name: 'Running' }).getByRole('button')).toHaveCount(2);
    project.write({ [release]: '' });
    await expect(second.page.getByRole('region', { name: 'Ready for review' }).getByRole('button')).toHaveCount(2);
    if (!hasElectron) return;
    const progress = await second.app.evaluate(() => globalThis.progress);
    expect([progress[0], Math.max(...progress), progress.at(-1)]).toEqual([0, 1, -1]);
  },
);

test('a runner that is killed shows as interrupted, and --toast reaches the desktop', { tag: '@slow' }, async () => {
  await using project = new Project();
  await using toasts = await startToasts();
  Object.assign(project.env, desktopEnv(project));
  project.script({ red: { say: 'Thinking', hang: true } });
  {
    await using belay = await launch(project);
    await belay.go('Autodev');
    await expect(belay.button('Start')).toBeVisible();
    const runner = project.spawn('run', 'maths');
    await belay.button('Running: open').click();
    await expect(belay.page.getByRole('log').first()).toContainText('Thinking');
    runner.kill('SIGKILL');
    await belay.status('Interrupted');
  }
  project.script(honest(1, 'one'));
  await project.run('--resume', '--toast');
  await toasts.shown('maths is ready for review');
});

test(
  'the window is a single instance with menus, shortcuts and a palette, and is remembered',
  { tag: '@slow' },
  async () => {
    needsElectron('window and menus');
    await using project = new Project();
    await using other = new Project({}, 'another');
    {
      await using belay = await launch(project);
      const { app, page, inspect } = belay;
      await expect(page.getByText('Talk about maths')).toBeVisible();
      await inspect('copilot-empty');
      await expect
        .poll(() => app.evaluate(({ Menu }) => !!Menu.getApplicationMenu()?.getMenuItemById('autoresearch')))
        .toBe(true);
      await app.evaluate(({ Menu }) => Menu.getApplicationMenu().getMenuItemById('autoresearch').click());
      await expect(page.getByText('No research yet')).toBeVisible();
      await inspect('autoresearch');
      await page.keyboard.press('Control+0');
      await expect(page.getByText('Nothing needs you')).toBeVisible();
      await page.keyboard.press('Control+k');
      await expect(page.getByRole('option', { name: 'maths', exact: true })).toBeVisible();
      await inspect('palette');
      await page.getByRole('combobox').fill('dark');
      await page.keyboard.press('Enter');
      await page.waitForFunction(() => matchMedia('(prefers-color-scheme: dark)').matches);

      await execa(electronBinary, [root, ...electronFlags, `--repo=${other.repo}`], {
        env: desktopEnv(project),
        extendEnv: false,
      });
      await expect(page.getByRole('heading', { name: 'Set up another' })).toBeVisible();
      await belay.button('Done').click();
      await belay.button('Switch project: another').click();
      await page.getByRole('menuitem', { name: /maths repo/ }).click();
      await expect(page).toHaveTitle(/maths repo/);
      await belay.resize(1000, 700);
      await page.waitForFunction(() => innerWidth === 1000);
    }
    await using again = await launch(project, { open: false });
    await expect(again.page).toHaveTitle(/maths repo/);
    expect(await again.page.evaluate(() => [innerWidth, matchMedia('(prefers-color-scheme: dark)').matches])).toEqual([
      1000,
      true,
    ]);
  },
);

test('a damaged ledger and a moved repository each affect only their own pane', { tag: '@slow' }, async () => {
  await using project = new Project({ 'other.md': planOf('Add one') });
  project.script(honest(1, 'one'));
  const [{ json }] = await Promise.all([project.run(), project.belay('run', 'other.md')]);
  {
    await using belay = await launch(project);
    await belay.go('Morning');
    await belay.button(/maths in maths repo/).click();
    await belay.status('Ready for review');
    project.write({ [json.ledger]: project.read(json.ledger).replace('"type":"track_set"', 'oops') });
    await expect(belay.page.getByText('line 2 is damaged')).toBeVisible();
    await belay.inspect('damaged');
    await belay.button(/Ready for review other/).click();
    await belay.status('Ready for review');

    renameSync(join(project.repo, '.git'), join(project.folder, 'git-aside'));
    await belay.button(/^Switch project/).click();
    await belay.page.getByRole('menuitem', { name: /maths repo/ }).click();
    await expect(belay.page.getByText('is not in a git repository').first()).toBeVisible();
    await expect(belay.page.getByText('has been moved or deleted')).toBeHidden();
    renameSync(join(project.folder, 'git-aside'), join(project.repo, '.git'));
  }
  renameSync(project.repo, `${project.repo}-moved`);
  try {
    await using belay = await launch(project);
    await expect(belay.page.getByRole('alert')).toContainText('has been moved or deleted');
    await belay.go('Autodev');
    await belay.button('Report').click();
    await expect(belay.page.getByRole('cell', { name: 'Add one' })).toBeVisible();
    await belay.inspect('moved');
    await belay.button('Forget it').click();
    await expect(belay.button('Open a repository')).toBeVisible();
  } finally {
    renameSync(`${project.repo}-moved`, project.repo);
  }
});

test('text from an agent or a repository stays text', async () => {
  const markup = '<img src=x onerror="document.title=1">';
  await using project = new Project({ [planPath]: planOf(`Add ${markup}`) });
  const say = `${markup} ![pixel](http://127.0.0.1:9/p.png) [script](javascript:alert(1)) [file](file:///etc/passwd) [docs](https://example.com/docs)`;
  project.script({ red: { write: { [`${markup}.txt`]: markup }, say, reply: { no_red: markup } } });
  await project.run();
  await using belay = await launch(project);
  const { page, button } = belay;
  await belay.go('Autodev');
  await expect(page.getByRole('log').first()).toContainText(`${markup} [image: pixel] script file docs`);
  await button('Review and merge').click();
  await expect(page.getByRole('region', { name: 'Changes' })).toContainText(`${markup}.txt`);
  await expect(page.locator('img, a[href]')).toHaveCount(0);
});

test('the window’s page is sandboxed, and a link opens only after a question', async () => {
  needsElectron('preload script and dialogs');
  await using project = new Project();
  const say = '[docs](https://example.com/docs)';
  project.script({ red: { write: { 'notes.txt': '' }, say, reply: { no_red: 'Only notes' } } });
  await project.run();
  await using belay = await launch(project);
  const { app, page, button } = belay;
  await belay.go('Autodev');
  await app.evaluate(({ dialog, shell }) => {
    globalThis.steps = [];
    dialog.showMessageBox = async (_, { detail }) => (globalThis.steps.push(`asked ${detail}`), { response: 0 });
    shell.openExternal = async (url) => void globalThis.steps.push(`opened ${url}`);
  });
  await button('docs').click();
  await expect.poll(() => app.evaluate(() => globalThis.steps)).toEqual(['asked https://example.com/docs']);

  const probes = await page.evaluate(async () => ({
    node: typeof globalThis.require + typeof globalThis.process,
    popup: open('belay://app/index.html'),
    calls: await Promise.all(
      [
        ['desktop', 'openLink', { url: 'file:///etc/passwd' }],
        ['campaigns', 'output', { id: 'x', name: '../../config.toml' }],
        ['campaigns', 'constructor', {}],
      ].map(async (call) => (await globalThis.belay.call(...call)).problem.code),
    ),
  }));
  expect(probes).toEqual({ node: 'undefinedundefined', popup: null, calls: ['usage', 'usage', 'usage'] });
  const fromMain = await app.evaluate(
    async ({ BrowserWindow, net }, preload) => {
      const [ours] = BrowserWindow.getAllWindows();
      const stranger = new BrowserWindow({ show: false, webPreferences: { preload } });
      await stranger.loadURL('data:text/html,');
      const refusal = await stranger.webContents.executeJavaScript("belay.call('campaigns', 'list', {}).catch(String)");
      stranger.destroy();
      const navigation = new Promise((resolve) =>
        ours.webContents.once('will-navigate', (event) => resolve(event.defaultPrevented)),
      );
      void ours.webContents.executeJavaScript("location.href = 'http://127.0.0.1:9/'");
      return [
        refusal,
        await navigation,
        ours.webContents.getLastWebPreferences().sandbox,
        (await net.fetch('belay://app/index.html')).headers.get('content-security-policy'),
      ];
    },
    join(root, 'out', 'preload', 'bridge.cjs'),
  );
  expect(fromMain).toEqual([
    expect.stringContaining('Only Belay’s own page'),
    true,
    true,
    expect.stringMatching(/^default-src 'none'; script-src 'self';/),
  ]);
});

test('the window opens when TMPDIR is too long to hold a socket', { tag: '@slow' }, async () => {
  await using project = new Project();
  mkdirSync((project.env.TMPDIR = join(project.folder, 't').padEnd(91, 't')));
  await using window = await launch(project);
  await window.go('Autodev');
  await expect(window.button('Start')).toBeVisible();
});
