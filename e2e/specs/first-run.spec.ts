import { expect, test } from '@playwright/test';
import { execa } from 'execa';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startScriptedModel } from '#main/services/demo/scripted-model.ts';
import { hasElectron, launch, needsElectron } from '../support/app.ts';
import { Project } from '../support/project.ts';

const pick = (app, path) =>
  app.evaluate(({ dialog }, folder) => (dialog.showOpenDialog = async () => ({ filePaths: [folder] })), path);

/** In a browser, the page has a picker of its own. */
async function typeFolder(page, path) {
  await page.getByRole('textbox', { name: 'Folder' }).fill(path);
  await page.keyboard.press('Enter');
}

test(
  'a user with no key gets from a dropped folder to a passed rehearsal, without a terminal',
  { tag: '@slow' },
  async () => {
    await using project = new Project({ 'belay.toml': 'checks = ["no-such-linter"]' });
    await using model = await startScriptedModel(() => [{ run: 'true' }, { say: 'ready' }]);
    project.write({ [join(project.belayHome, 'config.toml')]: null });
    await using belay = await launch(project, { open: false });
    const { app, page, button, inspect } = belay;
    if (hasElectron) await pick(app, project.home);
    await button('Open a repository').click();
    if (!hasElectron) await typeFolder(page, project.home);
    await expect(page.getByRole('alert')).toContainText('not in a git repository');
    await page.keyboard.press('Escape');

    const input = await page.context().newCDPSession(page);
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      await input.send('Input.dispatchDragEvent', {
        type,
        x: 500,
        y: 400,
        data: { items: [], files: [project.repo], dragOperationsMask: 1 },
      });
    }
    if (!hasElectron) {
      await expect(page.getByRole('dialog')).toContainText('Find “maths repo é”');
      await typeFolder(page, project.repo);
    }
    await expect(page.getByText('No model yet')).toBeVisible();
    await expect(page.getByRole('textbox', { name: /^Tests/ })).toHaveValue(/npm test/);
    await expect(page.getByRole('region', { name: 'Tracks' })).toContainText('maths');
    await inspect('first-run');

    await button('Free hosted model').click();
    await expect(page.getByRole('combobox', { name: /^Model/ })).toHaveValue(/-free$/);
    await expect(button('Use this model')).toBeDisabled();
    await page.getByLabel('I understand').check();
    await button('Use this model').click();
    await expect(page.getByText('OpenCode hosts this model for free')).toBeVisible();

    await button('Change model').click();
    await button('Local server').click();
    await page.getByLabel('Address').fill(model.baseUrl);
    await button('Find models').click();
    await expect(page.getByRole('combobox', { name: 'Model' })).not.toHaveValue('');
    await button('Use this model').click();
    await expect(page.getByText('is used without a key')).toBeVisible();

    const rehearsal = page.getByRole('region', { name: 'Rehearsal' });
    await button('Rehearse').click();
    await expect(rehearsal.getByRole('status')).toHaveText('Not ready yet');
    await expect(rehearsal).toContainText(/no-such-linter.*change the command/s);
    await rehearsal.scrollIntoViewIfNeeded();
    await inspect('rehearsal');
    await page.getByRole('textbox', { name: /^Checks/ }).fill('');
    await button('Save').click();
    await expect(button('Save')).toBeHidden();
    await button('Rehearse').click();
    await expect(rehearsal.getByRole('status')).toHaveText('Ready for a night’s work');
    await expect(rehearsal.getByRole('img', { name: 'Passed' })).toHaveCount(14);
    await button('Done').click();
    await expect(page.getByText('1 task for the agent')).toBeVisible();
    expect(project.git('status', '--porcelain')).toBe('');
  },
);

test(
  'a pasted key goes to the secret store, serves the command line too, and is written nowhere',
  { tag: '@slow' },
  async () => {
    needsElectron('secret store');
    await using project = new Project();
    const key = 'dummy-pasted-key-0123456789';
    const sent: unknown[] = [];
    const provider = createServer(({ headers }, response) => {
      sent.push(headers['x-api-key']);
      response.writeHead(402).end();
    });
    await once(provider.listen(0, '127.0.0.1'), 'listening');
    const base_url = `http://127.0.0.1:${provider.address().port}/v1`;
    project.configure({ agent: 'opencode', providers: { anthropic: { base_url, key_env: 'UNSET_KEY' } } });
    const keyring = execa('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
      input: 'password',
      env: { HOME: project.home, XDG_RUNTIME_DIR: project.home },
      reject: false,
    });
    const owner = [
      '--session',
      '--print-reply',
      '--dest=org.freedesktop.DBus',
      '/',
      'org.freedesktop.DBus.NameHasOwner',
      'string:org.freedesktop.secrets',
    ];
    await expect.poll(async () => (await execa('dbus-send', owner)).stdout).toContain('true');
    const options = { flags: ['--password-store=gnome-libsecret'] };
    try {
      {
        await using belay = await launch(project, options);
        await belay.go('Settings');
        await belay.page.getByLabel('API key').fill(key);
        await belay.button('Use this model').click();
        await expect(belay.page.getByText('as pasted into Belay')).toBeVisible();
      }
      project.env.DBUS_SESSION_BUS_ADDRESS = process.env.DBUS_SESSION_BUS_ADDRESS;
      await project.run();
      expect(sent.splice(0)).toEqual([key]);
      await project.belay('logout', 'anthropic');
      expect((await project.run('--resume')).json.error.message).toContain('There is no key');

      // As release 0.1.0 kept it.
      const oldFile = join(project.belayHome, 'app', 'keys.json');
      {
        await using belay = await launch(project, options);
        const secret = await belay.app.evaluate(
          async ({ safeStorage }, plain) =>
            (await (safeStorage.encryptStringAsync?.(plain) ?? safeStorage.encryptString(plain))).toString('base64'),
          key,
        );
        project.write({ [oldFile]: JSON.stringify({ anthropic: secret }) });
      }
      await using belay = await launch(project, options);
      await belay.go('Settings');
      await expect(belay.page.getByText('as pasted into Belay')).toBeVisible();
      await project.run('--resume');
      expect([sent, existsSync(oldFile)]).toEqual([[key], false]);
      expect((await execa('grep', ['-rl', key, project.belayHome], { reject: false })).stdout).toBe('');
    } finally {
      provider.close().closeAllConnections();
      keyring.kill();
      await keyring;
    }
  },
);

test(
  'with no secret store a key is kept for the session only, and signing in opens the provider’s page',
  { tag: '@slow' },
  async () => {
    await using project = new Project();
    project.configure({ agent: 'opencode' });
    await using belay = await launch(project, { flags: ['--password-store=basic'] });
    const { app, page, button } = belay;
    await belay.go('Settings');
    await page.getByLabel('API key').fill('dummy-key');
    await button('Use this model').click();
    await expect(page.getByText('kept only until you quit')).toBeVisible();

    if (hasElectron)
      await app.evaluate(({ shell }) => (shell.openExternal = async (url) => void (globalThis.opened = url)));
    await button('Change model').click();
    await button('Sign in').click();
    await button('Sign in with ChatGPT').click();
    await expect
      .poll(() =>
        hasElectron
          ? app.evaluate(() => globalThis.opened ?? '')
          : page.getByRole('dialog').locator('code').first().textContent(),
      )
      .toMatch(/^https:\/\/auth\.openai\.com\/oauth\/authorize/);
  },
);
