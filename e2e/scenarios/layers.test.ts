import { execa } from 'execa';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, root } from '../support/project.ts';

const forbidden = {
  'shared/a.ts': 'node:fs',
  'shared/b.ts': '../main/system/paths.ts',
  'shared/c.ts': 'zustand',
  'main/hosts/cli/a.ts': 'electron',
  'main/hosts/cli/b.ts': '../app/window.ts',
  'main/hosts/app/a.ts': '../../renderer/api/client.ts',
  'preload/a.ts': '#main/system/paths.ts',
  'renderer/a.ts': 'node:fs',
  'renderer/b.ts': '#main/system/paths.ts',
  'renderer/c.ts': 'electron',
};
const allowed = { 'shared/ok.ts': 'zod', 'main/hosts/app/ok.ts': 'electron', 'renderer/ok.ts': '#shared/text.ts' };

test('oxlint refuses each import that crosses between the top-level folders, and no other', async () => {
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

async function lintFolders(files: Record<string, string>) {
  await using project = new Project(files);
  const lint = execa({ cwd: project.repo, reject: false });
  const { exitCode, stderr } = await lint(join(root, 'node_modules', '.bin', 'tsx'), [join(root, 'lint', 'layers.ts')]);
  return { exitCode, problems: stderr.split(/\n(?! )/).filter(Boolean) };
}

const cycle = (...imports: string[]) => ['Cycle between folders:', ...imports].join('\n  ');

test('lint accepts downward imports, and whatever a test imports', async () => {
  const files = {
    'main/hosts/cli/a.ts': "import '#main/api/a.ts'; import '#main/system/git/a.ts'; import './commands/a.ts';",
    'main/hosts/cli/commands/a.ts': "import '../b.ts';",
    'main/system/git/a.ts': "import '../files/a.ts'; // import '#main/api/a.ts';",
    'main/system/files/a.test.ts': "import '#main/hosts/cli/a.ts'; import '../git/a.ts';",
    'renderer/main.tsx': "import './shell/App.tsx';",
    'renderer/shell/App.tsx': "import '../ui/Button.tsx'; export const view = <p>{import('../review/View.tsx')}</p>;",
    'renderer/review/View.tsx': "import '../ui/Button.tsx';",
  };
  expect(await lintFolders(files)).toEqual({ exitCode: 0, problems: [] });
});

test('lint refuses an upward import, however it is written', async () => {
  const files = {
    'main/api/plain.ts': "import { a } from '#main/hosts/cli/a.ts';",
    'main/services/new/type.ts': "import type { A } from '#main/api/a.ts';",
    'main/engine/dynamic.ts': "await import('#main/services/a.ts');",
    'main/runtime/relative.mjs': "export * from '../engine/a.ts';",
    'main/system/inline-type.ts': "type A = import('#main/runtime/a.ts').A;",
    'main/system/re-export.ts': "export type { A } from '#main/hosts/a.ts';",
    'main/system/template.ts': 'await import(`../api/${name}.ts`);',
  };
  const { exitCode, problems } = await lintFolders(files);
  expect(exitCode).toBe(1);
  expect(problems.map((it) => /^Upward import: (\S+)/.exec(it)?.[1])).toEqual(Object.keys(files).sort());
});

test('lint refuses anything in main/ outside the six layers', async () => {
  expect(await lintFolders({ 'main/loose.ts': '', 'main/util/data.json': '{}' })).toEqual({
    exitCode: 1,
    problems: [expect.stringMatching(/^Outside .*: main\/loose.ts$/), expect.stringMatching(/^Outside .*data.json$/)],
  });
});

test('lint refuses a cycle between folders, even where no files form one', async () => {
  const files = {
    'main/engine/a/one.ts': "import '../b/deep/one.ts';",
    'main/engine/b/two.ts': "import type { C } from '#main/engine/c/one.ts';",
    'main/engine/c/two.ts': "await import('../a/deep/one.ts');",
    'renderer/a/One.tsx': "export const view = <p>{import('../b/One.tsx')}</p>;",
    'renderer/b/two.ts': "import type { A } from '../a/two.ts';",
    'renderer/c/one.ts': "import '../root.ts';",
    'renderer/main.tsx': "import './c/two.ts';",
  };
  expect(await lintFolders(files)).toEqual({
    exitCode: 1,
    problems: [
      cycle(
        'main/engine/a/one.ts imports main/engine/b/deep/one.ts',
        'main/engine/b/two.ts imports main/engine/c/one.ts',
        'main/engine/c/two.ts imports main/engine/a/deep/one.ts',
      ),
      cycle('renderer/a/One.tsx imports renderer/b/One.tsx', 'renderer/b/two.ts imports renderer/a/two.ts'),
      cycle('renderer/c/one.ts imports renderer/root.ts', 'renderer/main.tsx imports renderer/c/two.ts'),
    ],
  });
});
