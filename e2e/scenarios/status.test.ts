import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, planOf } from '../support/starter-files.ts';

/** What `status` reports, and what it cost: the git commands that it ran, and whether it opened a ledger or loaded zod. */
async function watchedStatus(project: Project) {
  const preload = join(project.folder, 'watch.mjs');
  project.write({
    [preload]: `
      import children from 'node:child_process';
      import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      const cost = { gits: 0, ledgers: 0 };
      for (const name of ['spawn', 'spawnSync']) {
        const start = children[name];
        children[name] = (...args) => (cost.gits++, start(...args));
      }
      const { openSync } = fs;
      fs.openSync = (path, ...rest) => ((cost.ledgers += /ledger.jsonl$/.test(path)), openSync(path, ...rest));
      syncBuiltinESMExports();
      const hasZod = () => Object.keys(globalThis).some((name) => name.startsWith('__zod'));
      process.on('exit', () => console.error(JSON.stringify({ ...cost, zod: hasZod() })));`,
  });
  project.env.NODE_OPTIONS = `--import=${pathToFileURL(preload).href}`;
  const { json, stderr } = await project.belay('status');
  delete project.env.NODE_OPTIONS;
  return { statuses: json.map(({ name, status }) => `${name} ${status}`).join(), ...JSON.parse(stderr) };
}

test('status reads no ledger and asks git once, until a merge is made or undone by hand', async () => {
  const plans = Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.md`, planOf('Add it')]));
  await using project = new Project({ ...plans, 'package.json': null });
  for (const name of ['a', 'b', 'c']) {
    project.script({ red: { ...honest(1, name)['green 1'], reply: { no_red: 'There are no tests.' } } });
    await project.belay('run', `${name}.md`);
  }
  for (const name of ['a', 'b']) await project.belay('merge', name, '--override', 'There are no tests.');
  await project.belay('review', 'c');
  await project.belay('status');
  const quick = { statuses: 'c ready,b merged,a merged', ledgers: 0, zod: false };
  expect(await watchedStatus(project)).toEqual({ ...quick, gits: 2 });

  // One more question for all that are merged, and one for each that is ready.
  project.commit({});
  expect(await watchedStatus(project)).toEqual({ ...quick, gits: 4 });

  project.git('merge', '--no-edit', 'autodev/c');
  expect(await watchedStatus(project)).toMatchObject({ statuses: 'c merged,b merged,a merged', zod: true });
  project.git('reset', '--hard', 'trunk~3');
  expect((await watchedStatus(project)).statuses).toBe('c ready,b ready,a merged');
});
