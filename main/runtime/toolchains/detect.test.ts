import { expect, test } from 'vitest';
import { detectChecks, detectCommands, runsAllOf } from './detect.ts';
import { isManifest } from './index.ts';
import { folderOf, inFolder, partsOf } from './shell.ts';

const tree = (files: Record<string, string>) => ({ paths: Object.keys(files), read: async (path) => files[path] });
const detect = (files: Record<string, string>, configured = {}) =>
  detectCommands({ setup: null, test: null, checks: [], ...configured }, tree(files));
const parts = async (files: Record<string, string>) => partsOf((await detect(files)).test);
const scripts = (all: Record<string, string>) => ({ 'package.json': JSON.stringify({ scripts: all }) });
const pyTest = { 'tests/test_a.py': 'def test_a(): pass' };
const withPath = 'PATH="$PWD/node_modules/.bin:$PATH"; ';
const manifest = (script: string, more = {}) => ({
  'package.json': JSON.stringify({ scripts: { test: script }, devDependencies: { a: '1' }, ...more }),
});

test.for<[Record<string, string>, string | null, string]>([
  [{ 'package-lock.json': '' }, 'npm ci', 'npm test -- --json'],
  [{}, 'npm install --no-package-lock', 'npm test -- --json'],
  [{ 'pnpm-lock.yaml': '' }, 'pnpm install', 'pnpm test --json'],
  [{ 'yarn.lock': '' }, 'yarn install', 'yarn test --json'],
  [{ 'bun.lock': '' }, 'bun install --no-save', 'bun run test --json'],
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
  ['bun test', '--reporter-outfile="$BELAY_REPORT"'],
  ['playwright test', 'PLAYWRIGHT_JUNIT_OUTPUT_NAME="$BELAY_REPORT" npm test -- --reporter=list,junit'],
  ['mocha -R spec --check-leaks', '; mocha --check-leaks --reporter tap | tee'],
  ['tape test/*.js', 'set -o pipefail; npm test | tee "$BELAY_REPORT"'],
])('`%s` is made to write a report', async ([script, part]) => {
  expect((await detect(manifest(script))).test).toContain(part);
});

test.for(['cd a && jest && eslint .', 'jest --coverage | tee log', 'vitest run || true'])(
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

test.for<[Record<string, string>, string[]]>([
  [{ 'package.json': '{"workspaces": ["packages/*", "!packages/b"]}' }, ['packages/a']],
  [{ 'package.json': '{}', 'pnpm-workspace.yaml': 'packages:\n  - packages/*' }, ['packages/a', 'packages/b']],
  [manifest('npm test --workspaces', { workspaces: { packages: ['./packages/b/'] } }), ['packages/b']],
])('each package of the workspace %j is tested, with a report', async ([files, folders]) => {
  const member = manifest('jest')['package.json'];
  const found = await parts({ ...files, 'packages/a/package.json': member, 'packages/b/package.json': member });
  expect(found.map(folderOf)).toEqual(
    folders.map((folder) => ({ folder, command: expect.stringContaining('--json') })),
  );
});

test('on Windows, a venv keeps its Python under Scripts', async () => {
  const files = { paths: ['test_a.py'], read: async () => '' };
  expect(await detectCommands({ setup: null, test: null, checks: [] }, files, 'win32')).toMatchObject({
    setup: expect.stringMatching(/^python -m venv .* && \.venv\/Scripts\/python -m pip /),
    test: expect.stringMatching(/^\.venv\/Scripts\/python -m pytest /),
  });
});

test('a chained script gives its runner a report, and its linter becomes a check', async () => {
  const files = manifest('xo && ava && tsd');
  expect(await parts(files)).toEqual([`set -o pipefail; ${withPath}ava --tap | tee "$BELAY_REPORT"`, `${withPath}tsd`]);
  expect(await detectChecks(tree(files))).toEqual([`${withPath}xo`]);
});

test('hooks that lint or audit are left out of the tests, and one that builds is kept', async () => {
  const files = scripts({
    pretest: 'npm run lint && npm run build',
    lint: 'eclint check && eslint .',
    build: 'tsc',
    unit: "nyc tape 'test/**/*.js'",
    test: 'npm run unit',
    posttest: 'npx npm@">= 10.2" audit --production',
  });
  expect(await parts(files)).toEqual([
    `set -o pipefail; ${withPath}tsc && nyc tape 'test/**/*.js' | tee "$BELAY_REPORT"`,
  ]);
  expect(await detectChecks(tree(files))).toEqual(['npm run lint']);
});

test('a linter that rewrites files, and scripts that call each other for ever, are left alone', async () => {
  const files = scripts({ lint: 'eslint --fix .', test: 'npm run again', again: 'npm test' });
  expect([await detectChecks(tree(files)), await parts(files)]).toEqual([[], ['npm test']]);
});

test('Yarn 4 runs each step itself, since there may be no node_modules', async () => {
  expect(await parts(manifest('eslint . && jest a/**', { packageManager: 'yarn@4.4.1' }))).toEqual([
    `yarn exec 'jest a/**' --json --outputFile="$BELAY_REPORT"`,
  ]);
});

test.for<[string, Record<string, string>, RegExp[]]>([
  ['Rust with settings for Python tools', { 'Cargo.toml': '', 'pyproject.toml': '[tool.ruff]' }, [/cargo test/]],
  ['Go with requirements', { 'go.mod': '', 'a_test.go': '', 'requirements.txt': '' }, [/go test/]],
  ['Go with no tests yet', { 'go.mod': '', 'requirements.txt': '' }, [/go test/]],
  ['Go with no module', { 'a_test.go': '' }, [/GO111MODULE=off go test/]],
  ['a cargo workspace', { 'Cargo.toml': '[package]\n[workspace]', 'a/Cargo.toml': '' }, [/cargo test .* --workspace/]],
  ['Rust with Python tests', { 'Cargo.toml': '', 'pyproject.toml': '[project]', ...pyTest }, [/pytest/, /cargo/]],
  ['Maven beside Gradle', { 'pom.xml': '', 'build.gradle': '', 'src/test/ATest.java': '' }, [/; mvn /]],
  ['Gradle', { 'settings.gradle.kts': '', 'a/build.gradle.kts': '', 'a/src/test/ATest.kt': '' }, [/; gradle /]],
  ['unittest', { 'tests.py': 'class A(TestCase): pass' }, [/python_files=test\*\.py/]],
  [
    'CMake beside make',
    {
      'CMakeLists.txt': 'project(a)\noption(A_BUILD_TESTS "Tests" OFF)\nenable_testing()',
      Makefile: 'test:',
      'tests/a.c': '',
    },
    [/-DA_BUILD_TESTS=ON .* ctest /],
  ],
  ['C beside a package', { ...manifest('jest'), Makefile: 'test:', 'tests/a.c': '' }, [/npm test/, /^make test$/]],
  [
    'projects in folders, but no example',
    {
      'api/go.mod': '',
      'api/a_test.go': '',
      'web/package.json': manifest('jest')['package.json'],
      'examples/Cargo.toml': '',
    },
    [/^cd \.\/web .* npm test/, /^cd \.\/api .* go test/],
  ],
])('%s', async ([, files, expected]) => {
  expect(await parts(files)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test.for<[Record<string, string>, RegExp]>([
  [{ 'tests/requirements.txt': '' }, /-r tests\/requirements\.txt pytest$/],
  [{ 'pytest.ini': '[pytest]\naddopts = --cov=a' }, / pytest pytest-cov$/],
  [
    {
      'pyproject.toml':
        '\uFEFF[dependency-groups]\r\ntest = ["a>1", {include-group = "b"}]\r\nb = ["c", {include-group = "test"}]',
    },
    /-q 'a>1' c pytest$/,
  ],
  [{ 'pyproject.toml': '[dependency-groups]\ntests = []', 'uv.lock': 'name = "pytest"' }, /--group tests$/],
  [{ 'pyproject.toml': '[tool.poetry.group.test]', 'poetry.lock': '' }, /poetry install .* --with test && .* pytest$/],
  [{ 'pyproject.toml': '[broken' }, /-q pytest$/],
])('what the tests of %j need is installed', async ([files, setup]) => {
  expect((await detect({ ...pyTest, ...files })).setup).toMatch(setup);
});

test('a folder’s name stays text', () => {
  const folder = "it's $(a); b";
  expect(folderOf(inFolder('x', inFolder(folder, 'make')))).toEqual({ folder: `x/${folder}`, command: 'make' });
});

test('a command may take in a new project, but not drop one that is still there', async () => {
  const one = { 'a/go.mod': '', 'a/a_test.go': '' };
  const two = { ...one, 'b/Cargo.toml': '' };
  const [first, both] = [(await detect(one)).test, (await detect(two)).test];
  expect(runsAllOf(both, first, Object.keys(two))).toBe(true);
  expect(runsAllOf(first, both, Object.keys(two))).toBe(false);
  expect(runsAllOf(first, both, Object.keys(one))).toBe(true);
});

test('each ecosystem names its manifests', () => {
  expect(['a/pom.xml', 'bun.lock', 'tests/requirements.txt', 'a.go'].map(isManifest)).toEqual([
    true,
    true,
    true,
    false,
  ]);
});
