import { expect, test } from '@playwright/test';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import which from 'which';
import { launch } from '../support/app.ts';
import { Project, promptsOf } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

const campaignOf = async (project) => (await project.belay('status')).json[0];

test('a sentence becomes a plan, which is edited and approved', async () => {
  await using project = new Project();
  project.script({ plan: { say: '```markdown\n# Count\n\n- [ ] Add one\n- [ ] Add two\n```' }, ...honest(1, 'one') });
  await using belay = await launch(project);
  const { page, button, status, inspect } = belay;
  await expect(page.getByText('Talk about maths')).toBeVisible();
  await page.keyboard.press('Control+n');
  await page.getByLabel('What should be built?').fill('Count to two');
  await inspect('new-track');
  await button('Draft the plan').click();
  await status('Waiting for you');
  await expect(page.getByLabel('Plan')).toHaveValue(/Add two/);
  await inspect('approval');

  await page.getByLabel('Plan').fill('Nothing');
  await button('Approve and start').click();
  await expect(page.getByRole('alert')).toContainText('has no tasks');
  await page.getByLabel('Plan').fill('- [ ] Add only one');
  await button('Approve and start').click();
  await status('Ready for review');
  await expect(page.getByRole('region', { name: 'Tasks' }).getByRole('listitem')).toHaveText([
    /Add only one.*Tests fail without the code/,
  ]);
});

test('the live view counts the idle time, takes a hint, allows a blocked host, stops and resumes', async () => {
  await using project = new Project();
  const server = createServer((_, response) => response.end('the rates'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const visit = `curl -s --noproxy '' http://${host}/`;
  const release = join(project.folder, 'script', 'go');
  project.script({
    'red 1': { ...honest(1, 'one')['red 1'], sh: `${visit}; until [ -e '${release}' ]; do sleep 0.1; done`, usd: 0.25 },
    'green 1 1': { sh: visit, hang: true },
  });
  await using belay = await launch(project);
  const { page, button, status, go, inspect } = belay;
  await go('Autodev');
  await button('Start').click();
  const clock = page.getByRole('meter', { name: 'Agent without progress' });
  await expect(clock).toContainText('of 30 min');
  await expect(page.getByRole('list', { name: 'Phases' }).locator('[aria-current=step]')).toHaveText(/implement/);
  await expect(page.getByRole('region', { name: 'Blocked by the sandbox' })).toContainText(host);
  await inspect('blocked-host');
  await button('Allow this host for this project').click();
  await expect(page.getByText('Allowed from the next turn on')).toBeVisible();
  await page.getByLabel('Send a hint for the next turn').fill('Spell it out');
  await page.keyboard.press('Enter');
  await expect(page.getByText('For the next turn: Spell it out')).toBeVisible();
  project.write({ [release]: '' });

  await expect(page.getByRole('log').first()).toContainText('the rates');
  await expect(page.getByText('$0.25')).toBeVisible();
  expect(promptsOf(await campaignOf(project))[1]).toContain('Spell it out');
  await button('Stop').click();
  await status('Stopped');
  project.script(honest(1, 'one'));
  await button('Resume').click();
  await status('Ready for review');
  server.close();
});

test(
  'a report that was waiting at start leads to a resume with a hint, or to a discard',
  { tag: '@slow' },
  async () => {
    await using project = new Project({
      'belay.toml': '[failcount]\ngreen_phase_threshold = 1',
      'other.md': planOf('Add one'),
    });
    project.script({ ...honest(1, 'one'), 'green 1 1': { write: { 'src/one.js': sourceFor('wrong') } } });
    await Promise.all([project.run(), project.belay('run', 'other.md')]);
    await using belay = await launch(project);
    const { page, button, status, go, inspect } = belay;
    await expect(page.getByRole('alert')).toContainText('Stopped while you were away');
    await button('See them all').click();
    await expect(page.getByRole('region', { name: 'Stuck' }).getByRole('button')).toHaveCount(2);
    await inspect('morning');

    await button(/maths in maths repo/).click();
    await button('Resume with a hint').click();
    await page.getByLabel('What should the agent know?').fill('It is "one"');
    await page.getByRole('dialog').getByRole('button', { name: 'Resume' }).click();
    await status('Ready for review');

    await go('Morning');
    await button(/other in maths repo/).click();
    await button('Discard').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Discard' }).click();
    await status('Discarded');
  },
);

test('a red baseline is shown with its output', { tag: '@slow' }, async () => {
  await using project = new Project({ 'belay.toml': 'test = "echo the database is down; false"' });
  await using belay = await launch(project);
  await belay.go('Autodev');
  await belay.button('Start').click();
  await belay.status('Refused to start');
  await expect(belay.page.getByRole('alert')).toContainText('red before any work');
  await expect(belay.page.getByRole('log')).toHaveText('the database is down');
  await belay.inspect('refused');
});

test('Stop works in a flood of output', { tag: '@slow' }, async () => {
  await using project = new Project();
  project.script({ red: { floodMB: 200, hang: true } });
  await using belay = await launch(project);
  await belay.go('Autodev');
  await belay.button('Start').click();
  await expect(belay.page.getByRole('log').first()).toContainText('Only the latest output is shown here');
  await belay.button('Stop').click();
  await belay.status('Stopped');
});

test('tools that only the interactive shell knows are found, and run in the sandbox', { tag: '@slow' }, async () => {
  await using project = new Project({ [planPath]: planOf('Add one'), 'belay.toml': 'test = "rc-test"' });
  const tools = join(project.home, 'sdk', 'bin');
  const agent = join(import.meta.dirname, '..', 'support', 'agent');
  const script = join(project.folder, 'script');
  project.write({
    [join(tools, 'node')]: `#!/bin/sh\nFROM_RC=1 exec '${process.execPath}' "$@"`,
    [join(tools, 'rc-test')]: '#!/bin/sh\nnode -e "process.exit(process.env.FROM_RC ? 0 : 127)" && node --test',
    [join(tools, 'rc-agent')]: `#!/bin/sh\nexec node '${agent}/agent.mjs' '${script}/turns.json'`,
    [join(project.home, '.bashrc')]: `echo "Welcome! PATH=/nowhere"\nexport PATH='${tools}':$PATH`,
  });
  for (const tool of ['node', 'rc-test', 'rc-agent']) chmodSync(join(tools, tool), 0o755);
  project.configure(
    { agents: { scripted: { command: ['rc-agent'], read: [agent, script, join(process.execPath, '..', '..')] } } },
    { read: [join(process.execPath, '..', '..')] },
  );
  project.script(honest(1, 'one'));
  await using belay = await launch(project, { env: { PATH: '/usr/bin:/bin', SHELL: which.sync('bash') } });
  await belay.go('Autodev');
  await belay.button('Start').click();
  await belay.status('Ready for review');
});
