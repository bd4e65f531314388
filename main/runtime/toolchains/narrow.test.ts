import { expect, test } from 'vitest';
import { detectCommands } from './detect.ts';
import { narrowTo } from './narrow.ts';

const files = ['test/helper.js', 'tests/helper.js', 'src/a.test.js', 'notes.md'];

async function added(script: string, lockfile = 'package-lock.json') {
  const read = async () => JSON.stringify({ scripts: { test: script } });
  const commands = await detectCommands(
    { setup: null, test: null, checks: [] },
    { paths: ['package.json', lockfile], read },
  );
  return (await narrowTo(commands.test, files, read))?.replace(commands.test, '');
}

test.each([
  ['node --test', ' -- test/helper.js src/a.test.js'],
  ['tsc && node --enable-source-maps --test --test-concurrency=1', ' -- test/helper.js src/a.test.js'],
  ['vitest run', ' test/helper.js tests/helper.js src/a.test.js'],
  ['jest --ci', ' test/helper.js tests/helper.js src/a.test.js'],
  ['node --test dist/', undefined],
  ['node --test && eslint', ' test/helper.js src/a.test.js'],
  ['node --test; eslint', undefined],
  ['vitest run src', undefined],
  ['jest --selectProjects unit', undefined],
  ['mocha', undefined],
])('%s is given only files that it would have run', async (script, expected) => {
  expect(await added(script)).toBe(expected);
});

test('pnpm takes the files as they are', async () => {
  expect(await added('node --test', 'pnpm-lock.yaml')).toBe(' test/helper.js src/a.test.js');
});

test.each([
  ['A="b \\"$C\\"" npm test', ['a b$.test.js', 'c.md'], `A="b \\"$C\\"" npm test -- 'a b$.test.js'`],
  ['node --test', ['-a.test.js'], null],
  ['node --test; true', ['a.test.js'], null],
  ['npx mocha', ['a.test.js'], null],
  ['pytest -q', ['t/test_a.py', 't/conftest.py'], 'pytest -q --rootdir=. t/test_a.py'],
  ['pytest tests', ['t/test_a.py'], null],
  [
    'set -o pipefail; go test -v ./... | tee "$BELAY_REPORT"',
    ['a/b_test.go'],
    'set -o pipefail; go test -v ./a | tee "$BELAY_REPORT"',
  ],
  ['cargo test', ['tests/a.rs', 'src/b.rs'], 'cargo test --test a --lib --bins'],
  ['cargo test', ['tests/common/mod.rs'], null],
])('narrows %s to %j', async (command, paths, narrowed) => {
  expect(await narrowTo(command, paths, async () => '{"scripts":{"test":"node --test"}}')).toBe(narrowed);
});

test('a linter is left out of a narrowed run, and a build is kept', async () => {
  const read = async () => JSON.stringify({ scripts: { pretest: 'tsc', test: 'npm run lint && vitest run' } });
  expect(await narrowTo('npm test -- --reporter=junit', ['a.test.ts'], read)).toBe(
    `PATH="$PWD/node_modules/.bin:$PATH" bash -c 'tsc && vitest run --reporter=junit a.test.ts'`,
  );
});

test('a Go package is narrowed to the test functions that matter', async () => {
  expect(await narrowTo('go test -v ./...', ['a_test.go'], async () => '', ['TestA/x', 'TestA', 'TestB'])).toBe(
    "go test -v -run '^(TestA|TestB)$' .",
  );
});

test('of several projects, only those that own the files are run', async () => {
  const project = {
    'package.json': JSON.stringify({ scripts: { test: 'eslint . && tsc && vitest run' } }),
    'api/go.mod': '',
    'api/a_test.go': '',
    'pom.xml': '',
    'src/test/ATest.java': '',
  };
  const read = async (path) => project[path] ?? '';
  const { test } = await detectCommands({ setup: null, test: null, checks: [] }, { paths: Object.keys(project), read });
  expect(await narrowTo(test, ['api/x/b_test.go'], read)).toBe(
    'cd ./api || exit; set -o pipefail; go test -v ./x | tee "$BELAY_REPORT"',
  );
  expect(await narrowTo(test, ['a.test.ts'], read)).toMatch(/^PATH=\S+; tsc && vitest run .* a\.test\.ts$/);
  expect(await narrowTo(test, ['src/test/BTest.java'], read)).toMatch(/^find .* test -Dtest=BTest /);
  expect(await narrowTo(test, ['src/test/Helper.java'], read)).toMatch(/^find .* test; status/);
});
