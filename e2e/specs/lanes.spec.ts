import { expect, test } from '@playwright/test';
import { join } from 'node:path';
import { launch } from '../support/app.ts';
import { honestTasks, planNeeding } from '../support/lanes.ts';
import { shellProject } from '../support/shell-project.ts';
import { planPath } from '../support/starter-files.ts';

test('the graph and the lanes follow a campaign', { tag: '@slow' }, async () => {
  await using project = shellProject({
    'belay.toml': 'lanes = 3\n[failcount]\ngreen_phase_threshold = 1',
    [planPath]: planNeeding('none', 'none', 'none', '1', '2, 3', '2, 5'),
  });
  const go = join(project.folder, 'script', 'go');
  const script = { ...honestTasks(1, 2, 3, 4, 5, 6), 'green 1': { write: { 'notes.txt': '' } } };
  for (const id of [2, 3]) Object.assign(script[`red ${id}`], { wait: go, sh: `echo Thinking about task ${id}` });
  project.script(script);
  await using belay = await launch(project);
  const { page, button, status, inspect } = belay;
  await belay.go('Autodev');
  const nodes = page.getByRole('region', { name: 'What needs what' }).getByRole('listitem');
  await expect(nodes).toHaveText([/Ready/, /Ready/, /Ready/, /Needs 1/, /Needs 2, 3/, /Needs 2, 5/]);
  await inspect('graph');

  await button('Start').click();
  const lanes = page.getByRole('list', { name: 'Lanes' }).getByRole('button');
  await expect(lanes).toHaveText([/Lane 1Idle/, /Lane 2 · Task 2Writing tests/, /Lane 3 · Task 3Writing tests/]);
  const underWay = [/Stuck/, /Lane 2/, /Lane 3/, /Waits for 1/, /Add m5/, /Add m6/];
  await expect(nodes).toHaveText(underWay);
  await lanes.last().click();
  await expect(page.getByText('Thinking about task 3')).toBeVisible();
  await expect(page.getByText('Thinking about task 2')).toBeHidden();
  await inspect('lanes');

  await page.getByRole('button', { name: /^maths\s*0 of 6 done/ }).click();
  await expect(nodes).toHaveText(underWay);
  project.write({ [go]: '' });
  await expect(nodes).toHaveText([/Stuck/, /Proven/, /Proven/, /Waits for 1/, /Proven/, /Proven/]);
  await inspect('graph-live');
  await button('Gave up: open').click();
  await status('Gave up');
  await expect(page.getByText('Waiting for it: task 4')).toBeVisible();
});
