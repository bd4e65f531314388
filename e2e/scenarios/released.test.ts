import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { Project, promptsOf, readLines, root } from '../support/project.ts';
import { restore } from '../support/released.ts';
import { honest, planPath, sourceFor } from '../support/starter-files.ts';

test('the ledger, settings and workspace of release 0.1.0 open whole, resume and merge', async () => {
  await using project = new Project();
  const status = restore(project, join(root, 'e2e/fixtures/campaign-0.1.0.json'));
  const { json: listed } = await project.belay('status');
  expect(listed).toMatchObject(status);
  const [{ id, ledger, workspace, tasks }] = listed;
  expect(readLedger(ledger).rows).toMatchObject(readLines(ledger));
  const before = readFileSync(ledger, 'utf8');

  // Task 2's code exists only as an uncommitted file in the workspace.
  project.script(honest(3, 'three'));
  const { json, proofs, rows } = await project.run('--resume');
  expect([json.id, json.workspace, json.tasks[0].commit]).toEqual([id, workspace, tasks[0].commit]);
  expect([json.status, json.spend.usd, ...proofs]).toEqual(['ready', 0.25, 'proven', 'proven', 'proven']);
  expect(promptsOf(json)[0]).toContain('Export it as value.');
  expect(rows.findLast(({ type }) => type === 'resumed').settings).toMatchObject(rows[0].settings);
  expect(readFileSync(ledger, 'utf8').slice(0, before.length)).toBe(before);

  expect((await project.belay('merge', id)).json.status).toBe('merged');
  expect(project.read('src/two.js')).toBe(sourceFor('two'));
  expect(project.read(planPath).match(/\[x]/g)).toHaveLength(3);
});
