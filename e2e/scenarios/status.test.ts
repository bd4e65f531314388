import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, planOf } from '../support/starter-files.ts';

/** What `status` reports, and what it cost: how many git commands it ran, and how many ledgers it opened. */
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
      process.on('exit', () => console.error(JSON.stringify(cost)));`,
  });
  project.env.NODE_OPTIONS = `--import=${pathToFileURL(preload).href}`;
  const { json, stderr } = await project.belay('status');
  delete project.env.NODE_OPTIONS;
  return { statuses: json.map(({ name, status }) => `${name} ${status}`).join(), ...JSON.parse(stderr) };
}

async function mergedProject(merged: string[], ready: string[]) {
  const names = [...merged, ...ready];
  const plans = Object.fromEntries(names.map((name) => [`${name}.md`, planOf('Add it')]));
  const project = new Project({ ...plans, 'package.json': null, 'test/zero.test.js': null });
  for (const name of names) {
    project.script({ red: { ...honest(1, name)['green 1'], reply: { no_red: 'There are no tests.' } } });
    await project.belay('run', `${name}.md`);
  }
  for (const name of merged) await project.belay('merge', name, '--override', 'There are no tests.');
  return project;
}

// One git command finds the repository, and two ask about all of its campaigns.
const usualCost = { gits: 3, ledgers: 0 };

test(
  'status reads no ledger and runs three git commands, until a merge is made or undone by hand',
  { tags: 'slow' },
  async () => {
    await using project = await mergedProject(['a', 'b'], ['c']);
    const unchanged = { ...usualCost, statuses: 'c ready,b merged,a merged' };
    expect(await watchedStatus(project)).toEqual(unchanged);
    await project.belay('review', 'c');
    project.commit({});
    expect(await watchedStatus(project)).toEqual(unchanged);

    project.git('merge', '--no-edit', 'autodev/c');
    expect((await watchedStatus(project)).statuses).toBe('c merged,b merged,a merged');
    project.git('reset', '--hard', 'trunk~3');
    expect((await watchedStatus(project)).statuses).toBe('c ready,b ready,a merged');
  },
);

test(
  'a merge that was squashed by hand stays merged after its files change again, until it is reset away',
  { tags: 'slow' },
  async () => {
    await using project = await mergedProject(['a'], []);
    const files = project.git('diff', '--name-only', 'trunk^', 'trunk').trim().split('\n');
    project.git('reset', '--soft', 'trunk^');
    project.git('commit', '--message=Squashed');
    expect((await watchedStatus(project)).statuses).toBe('a merged');
    project.commit(Object.fromEntries(files.map((path) => [path, 'Rewritten.\n'])));
    expect(await watchedStatus(project)).toEqual({ ...usualCost, statuses: 'a merged' });
    project.git('reset', '--hard', 'trunk~2');
    expect((await watchedStatus(project)).statuses).toBe('a ready');
  },
);
