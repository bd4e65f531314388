import { expect, test } from '@playwright/test';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../support/app.ts';
import { quickProject } from '../support/repositories.ts';

test('the settings show each workspace’s disk use, and free the idle ones', { tag: '@slow' }, async () => {
  await using project = quickProject();
  const { workspace: kept } = (await project.run()).json;
  await project.spawn('exec', '--', 'sh', '-c', 'head -c 20000000 /dev/urandom > large');
  await using belay = await launch(project);
  await belay.go('Settings');
  const section = belay.page.getByRole('region', { name: 'Disk use' });
  await expect(section.getByRole('listitem')).toHaveText([/w1Unmerged work: maths, gave up/, /w2Idle19 MB/]);
  await section.scrollIntoViewIfNeeded();
  await belay.inspect('disk-use');
  await belay.button('Free 19 MB').click();
  await expect(section.getByRole('status')).toContainText(/Freed 19 MB\. .* in 1 workspace/);
  await expect(belay.button('Nothing to free')).toBeDisabled();
  expect([kept, join(kept, '..', 'w2')].map(existsSync)).toEqual([true, false]);
});
