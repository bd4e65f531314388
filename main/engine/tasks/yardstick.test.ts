import { expect, test } from 'vitest';
import { movedResults } from './moved-results.ts';
import { calledScripts, movedRunnerConfig } from './yardstick.ts';

const commands = { setup: null, test: 'npm test && bash ci/test.sh', checks: ['make lint'] };

/** Each blob's text stands in for its hash. A null `before` is a new file. */
async function moves(path: string, before: string | null, after: string) {
  const change = { path, status: before === null ? 'A' : 'M', before: { hash: before }, after: { hash: after } };
  return (
    await movedRunnerConfig({ read: async (text) => text }, [change], commands, calledScripts(commands, ''))
  ).includes(path);
}
const scripts = (more: object, rest = {}) =>
  JSON.stringify({ scripts: { test: 'npm run unit', unit: 'jest', ...more }, ...rest });

test.for([
  ['package.json', scripts({}), scripts({ test: 'true' })],
  ['package.json', scripts({}), scripts({ unit: 'true' })],
  ['package.json', scripts({}), scripts({ pretest: 'rm test/a.js' })],
  ['package.json', scripts({}), scripts({}, { jest: { testMatch: [] } })],
  ['vitest.config.ts', null, 'export default {}'],
  ['vite.config.ts', '{ test: {} }', '{ test: { exclude: [] } }'],
  ['ci/test.sh', 'jest', 'true'],
  ['Makefile', 'lint:\n\teslint .\n', 'lint:\n\ttrue\n'],
  ['pyproject.toml', '', '[tool.pytest.ini_options]\naddopts = "-k a"'],
  ['setup.cfg', '[tool:pytest]\nmarkers = a[b]\n', '[tool:pytest]\nmarkers = a[b]\naddopts = -k a\n'],
  ['Cargo.toml', '[lib]', '[lib]\ndoctest = false'],
  ['conftest.py', null, 'def pytest_collection_modifyitems(items):\n    items.clear()\n'],
])('%s moves the yardstick, going from %j to %j', async ([path, before, after]) => {
  expect(await moves(path, before, after)).toBe(true);
});

test.for([
  ['package.json', scripts({}), scripts({ build: 'tsc' }, { dependencies: { a: '1' } })],
  ['packages/new/package.json', null, scripts({})],
  ['vite.config.ts', '{ base: "/", test: {} }', '{ base: "/a", test: {} }'],
  ['Makefile', 'lint:\n\teslint .\n', 'lint:\n\teslint .\ndocs:\n\ttypedoc\n'],
  ['pyproject.toml', '[project]\nversion = "1"', '[project]\nversion = "2"'],
  ['setup.cfg', '[tool:pytest]\na = 1\n[flake8]\nb = 1', '[tool:pytest]\na = 1\n[flake8]\nb = 2'],
  ['conftest.py', null, '@pytest.fixture\ndef user():\n    return 1\n'],
  ['src/a.js', 'a', 'b'],
])('%s leaves it alone, going from %j to %j', async ([path, before, after]) => {
  expect(await moves(path, before, after)).toBe(false);
});

const results = (passed: string[], failed: string[] = [], skipped: string[] = []) => ({ passed, failed, skipped });
const before = results(['old']);

test.for([
  ['the red test passes', ['new'], results(['old', 'new']), []],
  ['a file that did not load gives way to its tests', ['test/a.js'], results(['old', 'new']), []],
  ['so does a Python module', ['sums_test'], results(['old', 'sums_test > test_new']), []],
  ['an old test is gone', ['new'], results(['new']), ['"old" passed before']],
  ['the red test is skipped', ['new'], results(['old', 'other'], [], ['new']), ['"new" failed at the red gate']],
  ['the red file runs nothing', ['test/a.js'], results(['old']), ['"test/a.js" failed at the red gate']],
  ['the report is gone', ['new'], null, ['"old" passed before', '"new" failed at the red gate']],
])('results, when %s', ([, failedAtRed, now, moved]) => {
  expect(movedResults(before, results(['old'], failedAtRed), now)).toEqual(
    moved.map((it) => expect.stringContaining(it)),
  );
});

test.for([
  ['sh -eu ci/check.sh', ['ci/check.sh']],
  ['ci/check && ./lint', ['ci/check', 'lint']],
  ['npm test', ['tools/unit.js']],
  ['cat src/a.js', []],
] as const)('`%s` calls %j', ([command, paths]) => {
  const manifest = scripts({ unit: 'node tools/unit.js', build: 'node build.js' });
  expect(calledScripts({ setup: null, test: command, checks: [] }, manifest)).toEqual(paths);
});
