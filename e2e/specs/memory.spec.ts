import { expect, test } from '@playwright/test';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../support/app.ts';
import { block, cardFile, hypothesis, issue, resultFile } from '../support/memory.ts';
import { Project, promptsOf } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';

const regainFocus = (page) => page.evaluate(() => window.dispatchEvent(new Event('focus')));

test(
  'a lesson is read, edited and promoted, moves with its folder, and briefs the campaign that a seed starts',
  { tag: '@slow' },
  async () => {
    await using project = new Project();
    const turns = honest(1, 'one');
    project.script({
      ...turns,
      'green 1': {
        ...turns['green 1'],
        say: [
          block(
            'lesson',
            'Values are spelled out\nEvery module exports `value` as a word. The tests compare with `assert.equal`, so a digit fails.',
          ),
          block('lesson', 'I enjoyed this task'),
          block('seed', hypothesis),
        ],
      },
      plan: { say: block('markdown', '- [ ] Add one') },
    });
    await using belay = await launch(project);
    const { page, button, go, status, inspect } = belay;
    const group = (name) => page.getByRole('complementary').getByRole('region', { name });
    const row = (name) => page.getByRole('complementary').getByRole('button', { name });
    await go('Knowledge');
    await expect(page.getByText('No cards yet')).toBeVisible();
    await inspect('knowledge-empty');

    await project.run();
    await expect(button('Knowledge, 2 running or waiting for you')).toBeVisible();
    await row('I enjoyed').click();
    await button('Dismiss').click();
    await status('Dismissed');
    await page.getByRole('searchbox').fill('DIGIT word');
    await expect(group('Dismissed')).toBeHidden();
    await row('Values are spelled out').click();
    await page.getByRole('searchbox').clear();
    await expect(page.getByRole('article')).toContainText('The agent’s word');
    await page.getByRole('button', { name: /green: / }).click();
    await expect(page.getByRole('region', { name: 'Evidence' })).toContainText('one works');
    await inspect('card');
    await page
      .getByRole('region', { name: 'Evidence' })
      .getByRole('button', { name: /Add one$/ })
      .click();
    await expect(page.getByLabel('What to review')).toHaveValue(/^[\da-f]{40}$/);

    await page.keyboard.press('Control+4');
    await button('Edit').click();
    await page.getByLabel('Title').fill('Values are words, never digits');
    await page.getByLabel('Tags').fill('numbers, style');
    await inspect('card-editor');
    await button('Save').click();
    await expect(page.getByRole('article')).toContainText('The agent’s word, edited');
    await button('Promote').click();
    await expect(group('Promoted')).toContainText('never digits');

    await row('Folder').click();
    await button('Move…').click();
    await button('In a folder of your own').click();
    await page.getByLabel('Path of the folder').fill(`${project.repo}.belay/w1/notes`);
    await button('Move').click();
    await expect(page.getByRole('alert')).toContainText('in a workspace');
    await inspect('move-folder');
    await button('In the repository').click();
    await button('Move').click();
    await expect(row('Folder')).toContainText('In the repository');
    expect(project.read(join(project.belayHome, 'config.toml'))).toContain('knowledge = "docs/knowledge"');

    project.write({
      'docs/knowledge/diary.md': '# Monday\n',
      'docs/knowledge/start-up.md': resultFile,
      'docs/knowledge/typo.md': cardFile('Mind the gap', 'promotd'),
    });
    await expect(async () => {
      await regainFocus(page);
      await expect(page.getByRole('alert')).toContainText('typo.md: status: expected one of', { timeout: 500 });
    }).toPass();
    await inspect('folder');
    await row('Caching the parsed table').click();
    await inspect('result-card');
    await button('Promote').click();
    await row('Research catalog').click();
    await expect(page.getByRole('row').last()).toContainText('-215 (-52%)');
    expect(project.read('docs/knowledge/research-catalog.md')).toContain('| 412.5 | 198 |');
    await inspect('catalog');

    const vault = join(project.home, 'vault');
    project.write({ [join(vault, 'start-up.md')]: 'A note of mine' });
    await row('Folder').click();
    await button('Move…').click();
    await button('In a folder of your own').click();
    await page.getByLabel('Path of the folder').fill('~/vault');
    await button('Move').click();
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText('already has a different start-up.md');
    expect(readdirSync(vault)).toEqual(['start-up.md']);
    await page.getByLabel('Path of the folder').fill('~/vault/maths');
    await button('Move').click();
    await expect(row('Folder')).toContainText('1 problem');
    await expect.poll(() => existsSync(join(vault, 'maths', 'research-catalog.md'))).toBe(true);
    expect(readdirSync(join(project.repo, 'docs/knowledge'))).toEqual(['diary.md']);

    project.write({ '../seed.json': JSON.stringify(issue) });
    await project.belay('handoff', '../seed.json');
    await go('Autodev');
    await button('Back to the campaign').click();
    await expect(group('Inbox').getByRole('button')).toHaveText([/Add the number one/]);
    await row('Add the number one').click();
    await inspect('seed');
    await button('Dismiss').click();
    await expect(group('Inbox')).toContainText('Nothing is waiting');
    await button('Back to the inbox').click();
    await button('Start').click();
    await status('Waiting for you');
    await expect(group('Inbox')).toContainText('Nothing is waiting');
    const [started] = (await project.belay('status')).json;
    expect(started.name).toBe('add-the-number-one');
    expect(promptsOf(started)[0]).toMatch(
      /nothing to add[^]*<card>\nValues are words, never digits[^]*from 412.5 to 198/,
    );
    expect(promptsOf(started)[0]).not.toMatch(/I enjoyed|Mind the gap/);
    await button('Show 1 earlier').click();
    await row('Add the number one').click();
    await button('add-the-number-one').click();
    await status('Waiting for you');
  },
);

test('copilot is told each promoted card once, from the next message on', { tag: '@slow' }, async () => {
  await using project = new Project();
  await project.useOpenCode(({ prompt }) => [
    { say: `Cards in this message: ${prompt.split('Never use floats').length - 1}` },
  ]);
  await using belay = await launch(project);
  const { page, button, go, status } = belay;
  const ask = async (turn: number, cards: number) => {
    await go('Copilot');
    await page.getByRole('textbox').fill('How is money kept?');
    await page.keyboard.press('Enter');
    await expect(page.getByText('Cards in this message').nth(turn)).toHaveText(`Cards in this message: ${cards}`);
    await expect(button('Send')).toBeVisible();
  };
  await go('Knowledge');
  await button('Write a card').click();
  await page.getByLabel('Title').fill('Money is whole cents');
  await page.getByLabel('Text').fill('Never use floats.');
  await button('Save').click();
  await status('Proposed');
  await ask(0, 0);
  await go('Knowledge');
  await button('Promote').click();
  await status('Promoted');
  await ask(1, 1);
  await expect(page.getByText('Briefed with 1 card: Money is whole cents')).toBeVisible();
  await ask(2, 0);
});
