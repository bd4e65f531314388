import { execa } from 'execa';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, root } from '../support/project.ts';

const forbidden = {
  'shared/a.ts': 'node:fs',
  'shared/b.ts': '../main/store/paths.ts',
  'shared/c.ts': 'zustand',
  'main/hosts/cli/a.ts': 'electron',
  'main/hosts/cli/b.ts': '../app/window.ts',
  'main/hosts/app/a.ts': '../../renderer/api.ts',
  'preload/a.ts': '#main/store/paths.ts',
  'renderer/a.ts': 'node:fs',
  'renderer/b.ts': '#main/store/paths.ts',
  'renderer/c.ts': 'electron',
};
const allowed = { 'shared/ok.ts': 'zod', 'main/hosts/app/ok.ts': 'electron', 'renderer/ok.ts': '#shared/text.ts' };

test('lint refuses each import that crosses a layer, and no other', async () => {
  const sources = Object.entries({ ...forbidden, ...allowed }).map(([path, from]) => [
    path,
    `import { it } from '${from}';\nexport const used = it;\n`,
  ]);
  await using project = new Project(Object.fromEntries(sources));
  copyFileSync(join(root, '.oxlintrc.json'), join(project.repo, '.oxlintrc.json'));
  const { stdout } = await execa(join(root, 'node_modules', '.bin', 'oxlint'), ['--format=unix'], {
    cwd: project.repo,
    reject: false,
  });
  const flagged = [...stdout.matchAll(/^([\w/]+\.ts):.*(no-restricted-imports|no-nodejs-modules)/gm)].map(
    ([, path]) => path,
  );
  expect(new Set(flagged)).toEqual(new Set(Object.keys(forbidden)));
});
