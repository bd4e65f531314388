import { expect, test } from '@playwright/test';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { realTest, undetectedProject } from '../support/undetected-project.ts';

const config = (project) => parse(project.read(join(project.belayHome, 'config.toml')));

test('the agent’s commands are saved only once they are approved', { tag: '@slow' }, async () => {
  await using project = undetectedProject();
  project.script({ commands: { reply: { test: realTest } } });
  await using belay = await launch(project);
  const { page, button, inspect } = belay;
  await belay.go('Settings');
  const offer = page.getByRole('group', { name: 'Commands from the agent' });
  await expect(page.getByRole('textbox', { name: /^Tests/ })).toHaveValue('');
  await expect(offer).toContainText('no command that runs');
  await button('Ask the agent').click();
  await expect(offer).toContainText(/bash tools\/all\.sh.*Belay ran them/s);
  await offer.scrollIntoViewIfNeeded();
  await inspect('proposed-commands');
  expect(config(project).projects[project.repo].test).toBeUndefined();
  await button('Use these commands').click();
  await expect(page.getByRole('textbox', { name: /^Tests/ })).toHaveValue(realTest);
});

test('a local server’s settings survive a change of model', { tag: '@slow' }, async () => {
  await using project = new Project();
  const box = { base_url: 'http://127.0.0.1:9/v1', key_env: 'BOX_KEY', context: 16_384 };
  project.env.BOX_KEY = 'dummy-key-0123456789';
  project.configure({ agent: 'opencode', model: 'box/old', providers: { box } });
  await using belay = await launch(project);
  const { page, button } = belay;
  await belay.go('Settings');
  await button('Change model').click();
  await expect(page.getByLabel('Address')).toHaveValue(box.base_url);
  await page.getByRole('combobox', { name: 'Model' }).fill('new');
  await button('Use this model').click();
  await expect(page.getByText('box/new')).toBeVisible();
  expect(config(project).providers).toEqual({ box });
});

test('a setting says where it comes from, survives a reload and Done, and can be reset', { tag: '@slow' }, async () => {
  await using project = new Project({ 'belay.toml': 'test = "node --test"\n[limits]\nusd = 20\nmemory_gb = 1' });
  await using belay = await launch(project, { browser: true });
  const { page, button } = belay;
  const own = () => config(project).projects[project.repo];
  const field = (name, tab = page) => tab.getByRole('textbox', { name, exact: true });
  await belay.go('Settings');
  await expect(field('Tests')).toHaveAccessibleDescription('From belay.toml.');
  await expect(field('Setup')).toHaveAccessibleDescription('Detected.');
  await field('Tests').fill('make check');
  await button(/^Limits/).press('Enter');
  await field('Dollars').fill('5');
  await field('Hours').fill('0');
  await page.getByLabel('Campaigns at once').fill('2');
  await page.reload();
  await expect(field('Tests')).toHaveAccessibleDescription('Your own, which overrides belay.toml, not saved yet.');
  const second = await page.context().newPage();
  await second.goto(page.url());
  await expect(field('Dollars', second)).toHaveValue('5');
  await page.bringToFront();

  await button('Done').press('Enter');
  await expect(page.getByRole('alert')).toHaveText('Hours needs a number above 0.');
  await belay.inspect('settings-sources');
  await field('Hours').fill('');
  await button('Done').press('Enter');
  await expect(field('Tests')).toBeHidden();
  expect([own().test, own().limits, config(project).night]).toEqual(['make check', { usd: 5 }, { parallel: 2 }]);
  await expect(field('Tests', second)).toHaveAccessibleDescription('Your own, which overrides belay.toml.');

  await belay.go('Settings');
  await field('Tests').focus();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(field('Tests')).toHaveValue('node --test');
  await expect(field('Tests')).toBeFocused();
  await button(/^Limits/).press('Enter');
  await button('Reset Dollars').press('Enter');
  await expect(field('Dollars')).toHaveValue('20');
  await page.keyboard.press('Enter');
  await expect(button('Save')).toBeHidden();
  await expect(field('Dollars')).toBeVisible();
  expect(Object.keys(own())).toEqual(['proof']);
});

test('Rehearse tries what is shown, and its result holds until something changes', { tag: '@slow' }, async () => {
  await using project = new Project({ 'belay.toml': 'test = "node --test"' });
  await using belay = await launch(project);
  const { page, button } = belay;
  const tests = page.getByRole('textbox', { name: 'Tests', exact: true });
  const rehearsal = page.getByRole('region', { name: 'Rehearsal' });
  const verdict = (words) => expect(rehearsal.getByRole('status')).toHaveText(words);
  await belay.go('Settings');
  await tests.fill('no-such-runner');
  await button('Rehearse').click();
  await expect(rehearsal).toContainText('Git');
  await page.reload();
  await verdict('Not ready yet');
  await expect(rehearsal).toContainText('Tests (your own, which overrides belay.toml): no-such-runner');
  expect(config(project).projects[project.repo].test).toBeUndefined();

  await tests.fill('node --test test/');
  await verdict('Changed since the last rehearsal');
  await expect(rehearsal).not.toContainText('no-such-runner');
  await tests.fill('node --test test/zero.test.js');
  await button('Rehearse').press('Enter');
  await verdict('Ready for a night’s work');
  await expect(button('Rehearse')).toBeFocused();
  await button('Save').click();
  await expect(button('Save')).toBeHidden();
  await belay.go('Morning');
  await belay.go('Settings');
  await verdict('Ready for a night’s work');
  project.commit({ 'README.md': 'Later' });
  await page.reload();
  await verdict('Changed since the last rehearsal');
});
