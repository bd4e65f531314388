import { expect, test, vi } from 'vitest';
import { MemoryGit } from '../../../e2e/support/in-memory/workspace.ts';
import { splitChange } from './sides.ts';

test('a wide change is read in a few calls, and each file is split by its own text', async () => {
  const git = new MemoryGit();
  const inline = (value) => `export const it = ${value};\nif (import.meta.vitest) check(${value});\n`;
  const files = (value) => ({
    ...Object.fromEntries(
      Array.from({ length: 250 }, (_, at) => [`src/${at}.${at % 3 ? 'js' : 'txt'}`, `${value};\n`]),
    ),
    'src/98.js': inline(value),
  });
  const readAll = vi.spyOn(git, 'readAll');
  const sides = await splitChange(git, {
    before: git.writeTree({ ...files(1), 'src/0-gone.js': '' }),
    after: git.writeTree({ ...files(2), 'src/0-new.js': '2;\n' }),
    commands: { test: 'vitest', checks: [] },
    gateCommands: [],
    settings: { test_files: ['test/**'] },
  });
  expect(readAll).toHaveBeenCalledTimes(3);
  expect([sides.source.length, sides.tests.map(({ path }) => path)]).toEqual([252, ['src/98.js']]);
  expect(await git.read(sides.newTestsOnOldSource[0].hash)).toBe(inline(1).replace('check(1)', 'check(2)'));
});
