import { expect, test } from 'vitest';
import { detectCommands } from '#main/system/settings/detect.ts';
import { narrowedTest } from './narrowed.ts';

const files = ['test/helper.js', 'tests/helper.js', 'src/a.test.js', '-x.test.js', 'b $(c).test.js'];

async function added(script: string, { configured = null, lockfile = 'package-lock.json' } = {}) {
  const read = async () => JSON.stringify({ scripts: { test: script } });
  const settings = { commands: { setup: null, test: configured, checks: [] } };
  const commands = await detectCommands(settings.commands, { paths: ['package.json', lockfile], read });
  const narrowed = await narrowedTest({ settings, reference: { commands }, head: { tree: 't' } }, { read }, files);
  return narrowed?.replace(commands.test, '');
}

test.each([
  ['node --test', ' -- test/helper.js src/a.test.js'],
  ['tsc && node --enable-source-maps --test --test-concurrency=1', ' -- test/helper.js src/a.test.js'],
  ['vitest run', ' test/helper.js tests/helper.js src/a.test.js'],
  ['jest --ci', ' test/helper.js tests/helper.js src/a.test.js'],
  ['node --test dist/', undefined],
  ['node --test && eslint', undefined],
  ['vitest run src', undefined],
  ['jest --selectProjects unit', undefined],
  ['mocha', undefined],
])('%s is given only files that it would have run', async (script, expected) => {
  expect(await added(script)).toBe(expected);
});

test('pnpm takes the files as they are, and a command of the user’s own is left alone', async () => {
  expect(await added('node --test', { lockfile: 'pnpm-lock.yaml' })).toBe(' test/helper.js src/a.test.js');
  expect(await added('node --test', { configured: 'npm test' })).toBeUndefined();
});
