import { expect, test } from '@playwright/test';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { costing, experiments, research, researchProject } from '../support/research.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

const slow = { tag: '@slow' };

test('a long setup and a long turn show what runs, for how long, and what it prints', slow, async () => {
  await using project = new Project();
  const [built, written] = ['built', 'written'].map((name) => join(project.folder, 'script', name));
  const setup = `echo fetching wheels; until [ -e '${built}' ]; do sleep 0.1; done`;
  project.configure({}, { setup, read: [join(project.folder, 'script')] });
  const turns = honest(1, 'one');
  project.script({ ...turns, 'red 1': { ...turns['red 1'], wait: written, usd: 0.25 } });
  await using belay = await launch(project);
  const { page, button, go, status, inspect } = belay;
  const now = page.getByRole('group', { name: 'Running now' });
  const idle = page.getByRole('meter', { name: 'Agent without progress' });
  await go('Autodev');
  await button('Start').click();
  await expect(now).toContainText(/baseline gate, for \d+ s: echo fetching wheels/);
  await expect(page.getByRole('log', { name: 'Gate output' })).toContainText(/\nfetching wheels/);
  await expect(idle).toBeHidden();
  await inspect('long-setup');

  await go('Morning');
  const row = page.getByRole('region', { name: 'Running' }).getByRole('button');
  await expect(row).toContainText('baseline gate');
  const clock = async () => /(\d+) s · since/.exec(await row.innerText())[1];
  const first = await clock();
  await expect.poll(clock).not.toBe(first);
  await row.press('Enter');
  project.write({ [built]: '' });
  await expect(now).toContainText('Task 1: the agent is writing tests, for');
  await expect(idle).toContainText(/\d+ s of 30 min/);

  await button('Timeline').click();
  await page.reload();
  const entries = page.getByRole('region', { name: 'Where the time and the money went' }).getByRole('listitem');
  await expect(entries).toHaveText([/^Baseline.*Gates \d/, /^Task 1 Add oneAgent \d/]);
  project.write({ [written]: '' });
  await status('Ready for review');
  await expect(entries).toHaveText([/^Baseline/, /Agent \d.* · Gates \d.* · \$0\.25/, /^Final checks/]);
  await inspect('timeline');
  await button('Activity').click();
  await expect(button('Review and merge')).toBeVisible();
  await expect(page.getByRole('meter')).toHaveCount(0);
});

test('the panel’s remedies are buttons, and its banner gives the cause', slow, async () => {
  await using project = new Project();
  project.script({ plan: { error: { code: -32000, message: 'Authentication required' } } });
  const { json } = await project.belay('run', '--goal', 'counting');
  expect(json.reason).toContain('belay login');
  await using belay = await launch(project, { browser: true });
  const { page, button, go, status } = belay;
  const main = page.getByRole('main');
  const forTerminal = /belay (login|discard|status|run)|--[a-z]{4}/;
  await expect(page.getByRole('alert')).toContainText('counting (the agent or its model failed)');
  await button('Read the report').press('Enter');
  await page.reload();
  await expect(page.getByRole('region', { name: 'Recommendation' })).toContainText('in config.toml');
  await expect(page.getByRole('alert')).toBeHidden();
  await expect(main).not.toContainText(forTerminal);
  await expect(main).not.toContainText(project.belayHome);
  await button('Show the file').press('Enter');
  await expect(page.getByRole('dialog')).toContainText(join(project.belayHome, 'config.toml'));
  await page.keyboard.press('Escape');

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('New Track');
  await page.keyboard.press('Enter');
  await page.getByLabel('What should be built?').fill('counting');
  await button('Draft the plan').press('Enter');
  await expect(page.getByRole('alert')).toContainText('Resume or discard that one first.');
  await expect(page.getByRole('dialog')).not.toContainText(forTerminal);
  await button('Open the campaign').press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
  await status('Gave up');

  project.write({ [join(project.belayHome, 'config.toml')]: '[night]\nparallel = 0' });
  await go('Settings');
  await expect(page.getByRole('alert')).toHaveText(
    /^config\.toml: night\.parallel: expected a number above 0\..*Show the file/,
  );
  project.configure({});
});

/** Nothing reaches past the screen's sides, and no text is cut off or squeezed into a sliver. */
async function expectToFit({ page, resize }, name: string) {
  const session = await page.context().newCDPSession(page);
  for (const [width, height, text] of [
    [360, 740, 16],
    [390, 844, 24],
    [1280, 820, 32],
  ]) {
    await session.send('Page.setFontSizes', { fontSizes: { standard: text } });
    await resize(width, height);
    await expect(page.locator('body')).toHaveCSS('font-size', `${(text * 13) / 16}px`);
    if (process.env.BELAY_SHOTS) {
      mkdirSync(process.env.BELAY_SHOTS, { recursive: true });
      await page.screenshot({ path: join(process.env.BELAY_SHOTS, `${name}-${width}.png`) });
    }
    const faults = await page.evaluate(() =>
      [...document.querySelectorAll('#root *:not(svg *, code)')].flatMap((element) => {
        const { left, right, width: own } = element.getBoundingClientRect();
        const words = [...element.childNodes]
          .map((node) => node.nodeValue ?? '')
          .join('')
          .trim();
        if (own <= 1 || element.closest('aside, [aria-hidden=true]')) return [];
        const outside = left < -1 || right > innerWidth + 1;
        const cut =
          words &&
          element.clientWidth > 0 &&
          element.scrollWidth > element.clientWidth + 1 &&
          !element.closest('button');
        const squeezed = words.length > 40 && own < innerWidth / 4;
        return outside || cut || squeezed ? element.outerHTML.slice(0, 140) : [];
      }),
    );
    expect.soft(faults.slice(0, 4), `${name} at ${width}, with text of ${text}`).toEqual([]);
  }
}

test('Morning, the live view, the timeline and the report fit a phone, and large text', slow, async () => {
  await using project = new Project({
    'belay.toml': '[failcount]\ngreen_phase_threshold = 2',
    [planPath]: planOf('Add one', 'Add two, which has a title that is much too long for one line of a phone'),
    'specs/a-track-with-a-rather-long-name/tasks.md': planOf('T1 Wait'),
  });
  project.script({
    ...honest(1, 'one'),
    ...honest(2, 'two'),
    'green 2': { write: { 'src/two.js': sourceFor('wrong') }, usd: 0.4 },
    'red T1': { say: 'I am reading the tests.', hang: true },
  });
  await project.run();
  await project.belay('run', 'a-track-with-a-rather-long-name', '--detach');
  await using belay = await launch(project, { browser: true });
  const { page, button, go, status } = belay;
  await go('Morning');
  await expect(button(/a-track-with/)).toContainText('writing tests');
  await expectToFit(belay, 'morning');
  await button('Read the report').click();
  await button('Tasks completed').click();
  await expect(page.getByRole('table')).toBeVisible();
  await expectToFit(belay, 'report');
  await button('Timeline').click();
  await expect(page.getByText('Task 2')).toBeVisible();
  await expectToFit(belay, 'timeline');
  await button('Show the list').click();
  await page
    .getByRole('region', { name: 'Campaigns' })
    .getByRole('button', { name: /a-track-with/ })
    .click();
  await status('Running');
  await expectToFit(belay, 'live');
  await page.getByLabel('Send a hint for the next turn').fill('From my phone');
  await page.keyboard.press('Enter');
  await expect(page.getByText('For the next turn: From my phone')).toBeVisible();
  await expectToFit(belay, 'feed');
  await go('Settings');
  await expect(button('Rehearse')).toBeVisible();
  await expectToFit(belay, 'settings');
});

test('a research fits a phone too', slow, async () => {
  await using project = researchProject({ experiments: 2, repeats: 1 });
  project.script(experiments(costing(50), costing(70)));
  await research(project);
  await using belay = await launch(project, { browser: true });
  await belay.go('Autoresearch');
  await belay.status('Ready for review');
  await expectToFit(belay, 'research');
  await belay.button('Report').click();
  await expect(belay.page.getByRole('table').first()).toBeVisible();
  await expectToFit(belay, 'research-report');
});
