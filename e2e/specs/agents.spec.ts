import { expect, test } from '@playwright/test';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';

test(
  'an agent is installed and given a key from the window, which says when a model has no price',
  { tag: '@slow' },
  async () => {
    await using project = new Project({ 'belay.toml': '[limits]\nusd = 5' });
    // The specs have no network. The conformance suite installs with the real npm.
    const npm = join(project.folder, 'tools', 'npm');
    project.write({
      [npm]:
        '#!/bin/sh\n[ "$1" = install ] && mkdir -p node_modules/.bin && cp /bin/true node_modules/.bin/codex-acp\n',
    });
    chmodSync(npm, 0o755);
    project.env.PATH = [join(npm, '..'), project.env.PATH].join(delimiter);
    await using belay = await launch(project, { flags: ['--password-store=basic'] });
    const { page, button } = belay;
    await belay.go('Settings');
    await page.getByRole('combobox', { name: 'Agent' }).selectOption('Codex');
    await expect(button('Install Codex')).toBeVisible();
    await belay.inspect('agent-missing');
    await button('Install Codex').click();

    await button('Sign in').click();
    await button('I have signed in').click();
    await expect(page.getByRole('alert')).toContainText('There is no login yet');
    await belay.inspect('agent-sign-in');
    await button('Paste a key').click();
    await page.getByLabel('API key').fill('dummy-key');
    await page.getByRole('combobox', { name: 'Model' }).fill('unheard-of');
    await button('Use this model').click();
    await expect(page.getByText('no price for openai/unheard-of')).toBeVisible();
    await page.getByRole('combobox', { name: 'Model' }).fill('gpt-5');
    await button('Use this model').click();
    await expect(page.getByText('as pasted into Belay')).toBeVisible();
    await expect(page.getByRole('combobox', { name: 'Agent' })).toHaveValue('codex');
    await belay.inspect('agent-ready');
  },
);
