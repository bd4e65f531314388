import { expect, test } from '@playwright/test';
import { join } from 'node:path';
import { launch, needsElectron } from '../support/app.ts';
import { servedBy } from '../support/panel.ts';
import { Project, promptsOf, readLines, whenAgentSays } from '../support/project.ts';
import { costing, experiments, spec } from '../support/research.ts';
import { honest } from '../support/starter-files.ts';

const slow = { tag: '@slow' };

test('a goal, a message and a card outlast the palette, a visit elsewhere and a reload', async () => {
  await using project = new Project();
  await using belay = await launch(project);
  const { page, button } = belay;
  const { keyboard } = page;
  const message = page.getByLabel('Ask about the code');
  await message.fill('What does zero do?');
  await keyboard.press('Control+n');
  const goal = page.getByLabel('What should be built?');
  await expect(goal).toBeFocused();
  await keyboard.type('Count to two');
  await keyboard.press('Control+k');
  await expect(page.getByRole('combobox')).toBeFocused();
  await keyboard.press('Escape');
  await expect(goal).toBeFocused();
  await page.reload();
  await expect(goal).toHaveValue('Count to two');
  await keyboard.press('Escape');

  await keyboard.press('Control+4');
  await button('Write a card').press('Enter');
  await page.getByLabel('Title').fill('Values are words');
  await page.reload();
  await button('Save').press('Enter');

  await button('Dismiss').click();
  await button('Restore').click();
  // The second click of a double click, which comes after the button has changed.
  await button('Promote').click();
  await button('Demote').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.reload();
  await belay.status('Promoted');
  await button('New card').click();
  await expect(page.getByLabel('Title')).toHaveValue('');

  await keyboard.press('Control+1');
  await expect(message).toHaveValue('What does zero do?');
  await keyboard.press('Control+n');
  await button('Discard what I typed').click();
  await expect(goal).toHaveValue('');
});

test('a draft outlasts a restart of the window', slow, async () => {
  needsElectron('own storage');
  await using project = new Project();
  {
    await using belay = await launch(project);
    await belay.page.getByRole('textbox').fill('Half a thought');
  }
  await using belay = await launch(project);
  await expect(belay.page.getByRole('textbox')).toHaveValue('Half a thought');
});

test('an edited plan is the one that is approved, from whichever tab', slow, async () => {
  await using project = new Project();
  project.script({ plan: { say: '- [ ] Add one\n- [ ] Add two' }, ...honest(1, 'one') });
  await project.belay('run', '--goal', 'Count');
  await using belay = await launch(project, { browser: true });
  const { page, button, go, status, inspect } = belay;
  await go('Autodev');
  const plan = page.getByLabel('Plan');
  await expect(plan).toHaveValue(/Add two/);
  await plan.fill('Nothing');
  await button('Approve and start').click();
  await expect(page.getByRole('alert')).toContainText('The plan has no tasks');
  await inspect('approval-refused');
  await button('Undo my edits').click();
  await page.reload();
  await expect(plan).toHaveValue(/Add two/);

  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await expect(tab.getByLabel('Plan')).toHaveValue(/Add two/);
  await tab.getByLabel('Plan').fill('- [ ] Add only one');
  await expect(plan).toHaveValue('- [ ] Add only one');
  await tab.close();
  await go('Morning');
  await go('Autodev');
  await button('Approve and start').click();
  await status('Ready for review');
  await expect(page.getByRole('region', { name: 'Tasks' }).getByRole('listitem')).toHaveText([/Add only one/]);
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual([]);
});

test('a hint that comes in the last turn is shown as unseen, and can become a task', slow, async () => {
  await using project = new Project();
  const release = join(project.folder, 'script', 'go');
  project.script({
    ...honest(1, 'one'),
    'green 1': { ...honest(1, 'one')['green 1'], sh: 'echo Last turn', wait: release },
    ...honest('review-1', 'two'),
  });
  const { json: campaign } = await project.run('--detach');
  await using belay = await launch(project);
  const { page, button, go, status, inspect } = belay;
  await go('Autodev');
  await whenAgentSays(campaign, 'Last turn');
  await page.getByLabel('Send a hint').fill('Add two as well');
  await page.reload();
  await page.getByLabel('Send a hint').press('Enter');
  await expect(page.getByText('For the next turn: Add two as well')).toBeVisible();
  project.write({ [release]: '' });
  const unseen = page.getByRole('region', { name: 'Unseen hints' });
  await expect(unseen).toContainText(/never saw this hint.*Add two as well/);
  await inspect('unseen-hint');
  await button('Send it as a task').click();
  await expect(page.getByRole('region', { name: 'Tasks' })).toContainText(/Add two as well.*Tests fail without/);
  await status('Ready for review');
  await expect(unseen).toBeHidden();
  expect(promptsOf(campaign).at(-2)).toContain('Add two as well');
});

test('a hint and a Stop given while the server restarts are delivered with its new link', slow, async () => {
  await using project = new Project({ 'belay.toml': 'test = "true"' });
  project.script({ red: { say: 'Thinking', hang: true } });
  const { json: campaign } = await project.run('--detach');
  await using belay = await launch(project, { browser: true });
  const { page, panel, button, go, status, inspect } = belay;
  await go('Autodev');
  await expect(page.getByRole('log').first()).toContainText('Thinking');
  await panel[Symbol.asyncDispose]();
  await expect(page.getByText('Reconnecting…')).toBeVisible();
  await page.getByLabel('Send a hint').fill('Be brief');
  await page.keyboard.press('Enter');
  await expect(page.getByText('Not delivered yet: Be brief')).toBeVisible();
  await button('Stop').click();

  await using again = await servedBy(project.spawn('serve', '--json', `--port=${panel.port}`));
  await expect(page.getByRole('alert')).toContainText(/Your hint for maths: Be brief.*Your Stop for maths/);
  await inspect('undelivered');
  await (await page.context().newPage()).goto(again.url);
  await status('Stopped');
  await expect(page.getByText('For the next turn: Be brief')).toBeVisible();
  expect(readLines(campaign.ledger).filter(({ type }) => type === 'hint')).toHaveLength(1);
});

test('“Save as a track” outlasts a model’s error, a visit elsewhere and a reload', slow, async () => {
  await using project = new Project();
  let failing = true;
  await project.useOpenCode(({ prompt }) => {
    if (!prompt.includes('Write up')) return [{ say: 'Hello there' }];
    return failing ? [{ status: 401 }] : [{ say: '```markdown\n# More numbers\n\n- [ ] Add two\n```' }];
  });
  await using belay = await launch(project);
  const { page, button, go, inspect } = belay;
  await page.getByRole('textbox').fill('Hello');
  await page.keyboard.press('Enter');
  await expect(page.getByText('Hello there')).toBeVisible();
  await expect(page.getByLabel('Reply')).toHaveValue('');
  await button('Save as a track').click();
  await expect(button('Try again')).toBeVisible();
  failing = false;
  await button('Try again').click();
  await go('Morning');
  await page.reload();
  await go('Copilot');
  await expect(page.getByRole('region', { name: 'Drafted track' })).toContainText('more-numbers');
  await inspect('drafted-track');
  await button('Read and save…').click();
  await page.getByLabel('Plan').fill('- [ ] Add three\n');
  await page.reload();
  await button('Save').click();
  await expect(page.getByText('1 task for the agent')).toBeVisible();
  expect(project.read('specs/more-numbers/tasks.md')).toBe('- [ ] Add three\n');
  await go('Copilot');
  await expect(page.getByLabel('Reply')).toHaveValue('');
  await expect(page.getByRole('region', { name: 'Drafted track' })).toBeHidden();
  await button('New conversation').click();
  await expect(page.getByLabel('Ask about the code')).toHaveValue('');
});

test('a drafted research joins the list, a typo in it is mended, and it is edited and deleted', slow, async () => {
  await using project = new Project({ 'src/cost.sh': 'echo cost: 100\n', 'belay.toml': 'test = "true"' });
  const { goal, ...reply } = spec;
  project.script({ benchmark: { write: { 'bench.sh': '. src/cost.sh\n' }, reply }, ...experiments(costing(60)) });
  const { id } = (await project.belay('research', '--goal', goal)).json;
  await using belay = await launch(project);
  const { page, button, go, status, inspect } = belay;
  await go('Autoresearch');
  const settings = page.getByLabel('Benchmark settings');
  await expect(settings).toHaveValue(/bench.sh/);
  await settings.fill((await settings.inputValue()).replace('bench.sh', 'bnech.sh'));
  await button('Review').click();
  await button('Activity').click();
  await expect(settings).toHaveValue(/bnech.sh/);
  await inspect('benchmark-edited');
  await button('Approve and start').click();

  await button('Edit the research').click();
  await expect(page.getByLabel('Measuring command')).toHaveValue('sh bnech.sh');
  await page.getByLabel('Measuring command').fill('sh bench.sh');
  await page.getByLabel('Number of experiments').fill('0');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('whole number');
  await page.getByLabel('Number of experiments').fill('1');
  await page.reload();
  await expect(page.getByLabel('Number of experiments')).toHaveValue('1');
  await expect(page.getByText('Stopped while you were away')).toBeHidden();
  await inspect('research-mend');
  await button('Save and resume').click();
  await status('Ready for review');

  const listed = page.getByRole('region', { name: 'Research' }).getByRole('button', { name: /make-it-cheap/ });
  await listed.click();
  await expect(page.getByText('only on its campaign’s branch')).toBeVisible();
  await project.belay('merge', id);
  await expect(button('Start')).toBeVisible();
  await button('Edit').click();
  await page.getByLabel('Number of experiments').fill('9');
  await button('Save').click();
  await expect(page.getByText('9 experiments')).toBeVisible();
  await inspect('research-saved');
  await button('Delete the research').click();
  await button('Delete').click();
  await expect(listed).toBeHidden();
  expect(project.read(join(project.belayHome, 'config.toml'))).not.toContain('bench.sh');
});
