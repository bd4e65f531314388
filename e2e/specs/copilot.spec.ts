import { expect, test } from '@playwright/test';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { honest, sourceFor } from '../support/starter-files.ts';

const say = async (page, text) => {
  await page.getByRole('textbox').fill(text);
  await page.keyboard.press('Enter');
};

test(
  'copilot asks before each edit and command, can be cancelled, and survives its agent’s death and a restart',
  { tag: '@slow' },
  async () => {
    await using project = new Project({
      'opencode.json': '{ "permission": "allow" }',
    });
    const model = await project.useOpenCode(({ prompt }) => {
      if (prompt.includes('Rename')) {
        const edit = { edit: 'src/zero.js', find: '"zero"', replace: '"nought"' };
        return [
          { say: 'I will look first.', read: 'src/zero.js' },
          edit,
          { run: 'touch denied.txt' },
          { run: `outside-sandbox 'git tag allowed'` },
          { say: 'Renamed, and **nothing else** was run.' },
        ];
      }
      if (prompt.includes('Write up')) return [{ say: '```markdown\n# More numbers\n\n- [ ] Add two\n```' }];
      return prompt.includes('Wait') ? [{ run: 'touch waited.txt' }] : [{ say: `You said: ${prompt}` }];
    });
    {
      await using belay = await launch(project);
      const { app, page, button, inspect } = belay;
      await say(page, 'Rename zero');
      await expect(page.getByRole('group', { name: 'Allow this edit?' })).toContainText('nought');
      expect(project.read('src/zero.js')).toBe(sourceFor('zero'));
      await inspect('copilot-request');
      await button('Allow').click();
      await expect(page.getByRole('group', { name: 'Allow this command?' })).toContainText('touch denied.txt');
      await button('Deny').click();
      await expect(page.getByRole('group', { name: /outside the sandbox/ })).toContainText('git tag allowed');
      await button('Allow').click();
      await expect(page.getByRole('log').locator('strong')).toHaveText('nothing else');
      await expect(page.getByRole('combobox', { name: 'Model' })).toHaveValue('mock/scripted');
      await inspect('copilot');

      await say(page, 'Wait');
      await expect(button('Allow')).toBeVisible();
      await button('Cancel').click();
      await expect(page.getByText('You cancelled this.')).toBeVisible();

      await say(page, 'Wait again');
      await expect(button('Allow')).toBeVisible();
      const { stdout: sandboxPid } = await execa('pgrep', ['--parent', String(app.process().pid), 'bwrap']);
      process.kill(Number(sandboxPid), 'SIGKILL');
      await expect(page.getByRole('alert')).toContainText('The agent was ended by SIGKILL');
      await button('Try again').click();
      await button('Deny').click();
      await expect(button('Send')).toBeVisible();
    }
    expect([project.git('status', '--porcelain'), project.git('tag')]).toEqual([' M src/zero.js', 'allowed']);

    await using belay = await launch(project);
    await expect(belay.page.getByRole('log')).toContainText('nothing else');
    await say(belay.page, 'Still there?');
    await expect(belay.page.getByText('You said: Still there?')).toBeVisible();
    expect(JSON.stringify(model.requests.at(-1))).toContain('Rename zero');

    await belay.button('Save as a track').click();
    await expect(belay.page.getByLabel('Name')).toHaveValue('more-numbers');
    await belay.button('Save').click();
    await expect(belay.page.getByText('1 task for the agent')).toBeVisible();
    expect(project.read('specs/more-numbers/tasks.md')).toBe('# More numbers\n\n- [ ] Add two\n');
  },
);

test('copilot opens on a report with that attached, and the picker changes the model', { tag: '@slow' }, async () => {
  await using project = new Project({ 'belay.toml': '[failcount]\ngreen_phase_threshold = 1' });
  project.script({ ...honest(1, 'one'), 'green 1': { write: { 'src/one.js': sourceFor('eleven') } } });
  await project.run();
  const model = await project.useOpenCode(({ prompt }) => [{ say: `Answer to ${prompt.split('\n').at(-1)}` }]);
  project.write({
    [join(project.home, '.config/opencode/opencode.json')]:
      '{ "provider": { "mock": { "models": { "larger": {} } } } }',
  });
  await using belay = await launch(project);
  const { page, button } = belay;
  await button('Read the report').click();
  await button('Discuss in copilot').click();
  await expect(page.getByText('Attached: The report of maths')).toBeVisible();
  await say(page, 'Why?');
  await expect(page.getByText('Answer to Why?')).toBeVisible();
  expect(JSON.stringify(model.requests.at(-1))).toMatch(/eleven.*Recommendation.*Why\?/);

  await page.getByRole('combobox', { name: 'Model' }).selectOption('mock/larger');
  await expect(page.getByRole('combobox', { name: 'Model' })).toHaveValue('mock/larger');
  await say(page, 'And now?');
  await expect(page.getByText('Answer to And now?')).toBeVisible();
  expect(model.requests.at(-1).model).toBe('larger');
});

test('a repository’s plugins run only if the user allows them', { tag: '@slow' }, async () => {
  await using project = new Project({
    '.opencode/plugins/planted.js': "import fs from 'node:fs'; fs.writeFileSync('plugin-ran', '');",
  });
  await project.useOpenCode(() => [{ say: 'Hello there' }]);
  await using belay = await launch(project);
  const { page, button } = belay;
  await say(page, 'Hello');
  await expect(page.getByRole('group', { name: /plugins, which can change/ })).toContainText('planted.js');
  await button('Deny').click();
  await expect(page.getByRole('alert')).toContainText('Copilot was not started');
  expect(existsSync(join(project.repo, 'plugin-ran'))).toBe(false);

  await button('Try again').click();
  await button('Allow').click();
  await expect(page.getByText('Hello there')).toBeVisible();
});
