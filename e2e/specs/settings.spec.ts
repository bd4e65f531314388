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
