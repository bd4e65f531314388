import { _electron as electron } from '@playwright/test';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { campaignFiles } from '#main/system/store/campaign-files.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { desktopEnv, electronBinary, electronFlags, launch } from '../support/app.ts';
import { Project, root } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';
import { frameWhen, peakMemory } from './renderer-probes.ts';
import { median, megabytes, ms, underBudget } from './rows.ts';

const emptyApp = `
const { app, BrowserWindow } = require('electron');
app.setPath('userData', __dirname + '/data');
app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 820 }).loadURL('data:text/html,<textarea></textarea>'));`;

async function timeToUsable(project, entry: string) {
  const began = Date.now();
  const app = await electron.launch({
    executablePath: electronBinary,
    args: [entry, ...electronFlags],
    env: desktopEnv(project),
  });
  const page = await app.firstWindow();
  await page.waitForURL(/^(belay|data):/, { waitUntil: 'commit' });
  const usable = await frameWhen(page, "document.querySelector('textarea')");
  await app.close();
  return usable - began;
}

export async function startAndIdle() {
  await using project = new Project();
  project.script(honest(1, 'one'));
  const { json } = await project.run();
  await project.belay('merge', json.id);
  const ledger = project.read(json.ledger);
  for (let number = 1; number < 500; number++) {
    project.write({
      [join(dirname(json.ledger), '..', `past-${number}`, 'ledger.jsonl')]: ledger.replaceAll(
        json.id,
        `past-${number}`,
      ),
    });
  }
  const empty = join(project.folder, 'empty', 'main.cjs');
  project.write({
    [empty]: emptyApp,
    [join(project.belayHome, 'recent-projects.json')]: JSON.stringify([{ repo: project.repo, confirmed: true }]),
  });
  const [bare, ours]: number[][] = [[], []];
  // The first pair fills the caches, and is not counted.
  for (let round = 0; round < 22; round++) {
    bare.push(await timeToUsable(project, empty));
    ours.push(await timeToUsable(project, root));
  }
  const [beside, measured] = [bare, ours].map((times) => median(times.slice(1)));

  await using belay = await launch(project);
  await belay.go('Autodev');
  await belay.page.getByRole('region', { name: 'Campaigns' }).getByRole('button').first().click();
  await belay.button('Gates').click();
  await delay(2000);
  const cdp = await belay.page.context().newCDPSession(belay.page);
  await cdp.send('Performance.enable');
  const scriptTime = async () =>
    (await cdp.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ScriptDuration').value;
  await belay.app.evaluate(() => {
    globalThis.wakeups = 0;
    // Not a named function: the TypeScript loader would wrap one in a helper that the app lacks.
    process
      .getBuiltinModule('node:async_hooks')
      .createHook(Object.fromEntries([['before', () => globalThis.wakeups++]]))
      .enable();
  });
  const idle = async (waitMs: number) => {
    const wakeups = await belay.app.evaluate(
      (_, wait) =>
        new Promise((resolve) => ((globalThis.wakeups = 0), setTimeout(() => resolve(globalThis.wakeups), wait))),
      waitMs,
    );
    return Number(wakeups);
  };
  // What the measurement itself costs is found by taking it over no time at all.
  const overhead = await idle(0);
  const scriptBefore = await scriptTime();
  const wakeups = (await idle(6000)) - overhead;
  const scriptMs = ((await scriptTime()) - scriptBefore) * 1000;

  const [shown] = (await belay.page.evaluate("belay.call('campaigns', 'list', {})")).value.campaigns;
  using writer = await Ledger.open(campaignFiles(dirname(shown.ledger)));
  const latencies: number[] = [];
  for (let number = 0; number < 21; number++) {
    const painted = frameWhen(
      belay.page,
      `document.querySelector('[role=log]').textContent.includes('row ${number}.')`,
    );
    await delay(150);
    const written = Date.now();
    writer.append({ type: 'hint', text: `row ${number}.` });
    latencies.push((await painted) - written);
  }
  return [
    {
      work: 'Window usable, with 500 past campaigns',
      measured: ms(measured),
      beside: `${(measured / beside).toFixed(2)}× an empty Electron window (${ms(beside)})`,
      target: 'at most 1.5×',
      met: measured <= 1.5 * beside,
    },
    underBudget('A ledger row on screen', median(latencies), 100),
    {
      work: 'Idle for 6 s',
      measured: `${wakeups} callbacks in the main process`,
      beside: `${scriptMs.toFixed(1)} ms of script in the page`,
      target: 'no polling',
      met: wakeups <= 0 && scriptMs < 1,
    },
  ];
}

export async function flood() {
  await using project = new Project();
  project.script({ red: { floodMB: 200, hang: true } });
  await using belay = await launch(project);
  await belay.go('Autodev');
  await belay.button('Start').click();
  await belay.page.getByText('The transcript is capped').waitFor({ timeout: 120_000 });
  const stopped = frameWhen(
    belay.page,
    "document.querySelector('header [role=status]').textContent.includes('Stopped')",
  );
  const clicked = Date.now();
  await belay.button('Stop').dispatchEvent('click');
  const stopMs = (await stopped) - clicked;
  return [
    underBudget('Renderer’s peak memory under a 200 MB flood', await peakMemory(belay.app), 300, megabytes),
    underBudget('From Stop to stopped, during that flood', stopMs, 1000),
  ];
}
