import { expect, test } from 'vitest';
import { detectCommands } from './detect.ts';

const detect = (files: Record<string, string>, configured = {}) =>
  detectCommands(
    { setup: null, test: null, checks: [], ...configured },
    { paths: Object.keys(files), read: async (path) => files[path] },
  );
const manifest = (script: string, more = {}) => ({
  'package.json': JSON.stringify({ scripts: { test: script }, devDependencies: { a: '1' }, ...more }),
});

test.for<[Record<string, string>, string | null, string]>([
  [{ 'package-lock.json': '' }, 'npm ci', 'npm test -- --json'],
  [{}, 'npm install --no-package-lock', 'npm test -- --json'],
  [{ 'pnpm-lock.yaml': '' }, 'pnpm install', 'pnpm test --json'],
  [{ 'yarn.lock': '' }, 'yarn install', 'yarn test --json'],
  [manifest('jest', { packageManager: 'pnpm@9.0.0' }), 'pnpm install', 'pnpm test --json'],
  [manifest('jest', { devDependencies: {} }), null, 'npm test -- --json'],
])('the package manager follows from %j', async ([files, setup, start]) => {
  expect(await detect({ ...manifest('jest'), ...files })).toMatchObject({
    setup,
    test: `${start} --outputFile="$BELAY_REPORT"`,
  });
});

test.for([
  ['tsc && vitest run', '--outputFile.junit="$BELAY_REPORT"'],
  ['ava', '-- --tap | tee "$BELAY_REPORT"'],
  ['nyc mocha test/', '-- --reporter tap | tee "$BELAY_REPORT"'],
  ['node --test', '--test-reporter=junit'],
  ['tape test/*.js', 'set -o pipefail; npm test | tee "$BELAY_REPORT"'],
])('`%s` is made to write a report', async ([script, part]) => {
  expect((await detect(manifest(script))).test).toContain(part);
});

test.for(['vitest run && eslint .', 'jest --coverage | tee log', 'vitest run || true'])(
  '`%s` gets no flags, which would reach another command',
  async (script) => {
    expect((await detect(manifest(script))).test).toBe('npm test');
  },
);

test.for([
  [{ 'pyproject.toml': '[project]', 'uv.lock': '' }, /^uv sync --frozen/, /^uv run .* pytest .*--junitxml/],
  [{ 'pyproject.toml': '[project]\n[project.optional-dependencies]\ntest = []' }, /-e "\.\[test]" pytest$/, /^\.venv/],
  [{ 'requirements.txt': '', 'requirements-docs.txt': '' }, /-q -r requirements.txt pytest$/, /^\.venv/],
  [{ 'tests/test_a.py': '' }, /-q pytest$/, /--continue-on-collection-errors/],
  [{ 'Cargo.toml': '' }, /^cargo fetch$/, /cargo test .*--no-fail-fast \| tee/],
  [{ 'go.mod': '', Makefile: 'test:\n' }, /^go mod download$/, /go test -v \.\/\.\.\. \| tee/],
])('%j has its ecosystem’s commands', async ([files, setup, command]) => {
  expect(await detect(files)).toMatchObject({
    setup: expect.stringMatching(setup),
    test: expect.stringMatching(command),
  });
});

test.for([
  [{ Makefile: 'test := 1\ncheck: all\n' }, 'make check'],
  [{ Makefile: 'all:\n' }, null],
  [manifest('echo "Error: no test specified" && exit 1'), null],
  [{ 'package.json': '{ broken' }, null],
])('%j is tested by %j', async ([files, command]) => {
  expect((await detect(files)).test).toBe(command);
});

test('a configured command wins, and an empty one is off', async () => {
  expect(await detect(manifest('jest'), { setup: '', test: './check' })).toMatchObject({
    setup: null,
    test: './check',
  });
});

test('the test extra is found in setup.cfg', async () => {
  const files = {
    'setup.py': '',
    'setup.cfg': '[options.extras_require]\r\nlint =\r\n  black\r\ntest =\r\n  pytest\r\n',
  };
  expect((await detect(files)).setup).toContain('-e ".[test]"');
});

test.for<[Record<string, string>, string | null]>([
  [{ 'package.json': '{"workspaces": ["packages/*"]}' }, 'npm test --workspaces --if-present'],
  [{ 'package.json': '{}', 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '' }, 'pnpm --recursive --no-bail run test'],
  [{ 'package.json': '{}' }, null],
])('a root with no test script, %j, runs its packages’ tests if they are its own', async ([files, command]) => {
  expect((await detect({ ...files, 'packages/a/package.json': manifest('jest')['package.json'] })).test).toBe(command);
});

test('on Windows, a venv keeps its Python under Scripts', async () => {
  const files = { paths: ['test_a.py'], read: async () => '' };
  expect(await detectCommands({ setup: null, test: null, checks: [] }, files, 'win32')).toMatchObject({
    setup: expect.stringMatching(/^python -m venv .* && \.venv\/Scripts\/python -m pip /),
    test: expect.stringMatching(/^\.venv\/Scripts\/python -m pytest /),
  });
});
