import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { Project, root } from '../support/project.ts';
import { honest, testFor } from '../support/starter-files.ts';

const slow = { tags: 'slow' };
const lacks = (tool: string) => !which.sync(tool, { nothrow: true });
const bare = { 'package.json': null, 'src/zero.js': null, 'test/zero.test.js': null };

/** Runs the track, and gives the names in the baseline's report too. */
async function run(project: Project) {
  const result = await project.run();
  expect(result.json.error).toBeUndefined();
  const baseline = result.rows.find(({ gate, type }) => type === 'receipt' && gate === 'baseline');
  const saved = join(dirname(result.json.ledger), 'output', baseline.tests.results);
  return { ...result, baseline: JSON.parse(readFileSync(saved, 'utf8')) };
}

test('both of two `node --test` calls are reported, and an audit after them is not run', { tags: 'slow' }, async () => {
  const scripts = { test: 'node --test test/ && node --test more/', posttest: 'npm audit' };
  await using project = new Project({
    'package.json': JSON.stringify({ type: 'module', scripts }),
    'more/again.test.js': testFor('zero').replace('zero works', 'again'),
  });
  // From version 22, Node takes a folder for a file.
  if (Number.parseInt(process.versions.node) > 20)
    project.commit({ 'package.json': project.read('package.json').replaceAll(/(test|more)\//g, '$1/*.js') });
  project.script(honest(1, 'one'));
  const { proofs, baseline } = await run(project);
  expect([proofs, baseline.passed]).toEqual([['proven'], ['zero works', 'again']]);
});

test.skipIf(lacks('rustup'))('a member of a cargo workspace is tested beside the root package', slow, async () => {
  const crate = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  await using project = new Project({
    ...bare,
    '.gitignore': 'target\nCargo.lock\n',
    'pyproject.toml': '[tool.typos]\n',
    'Cargo.toml': `${crate('root')}[workspace]\nmembers = ["member"]\n`,
    'src/lib.rs': '#[test]\nfn in_root() {}\n',
    'member/Cargo.toml': crate('member'),
    'member/src/lib.rs': '#[test]\nfn in_member() { assert_eq!(1, 2); }\n',
  });
  project.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
  project.script({ red: { reply: { no_change: 'It is there' } } });
  expect((await run(project)).baseline).toMatchObject({ passed: ['in_root'], failed: ['in_member'], accounted: true });
});

test.skipIf(lacks('cmake'))('ctest judges, and not a `make test` beside it that runs a demo', slow, async () => {
  const program = (value: string) => `#include "../one.h"\nint main(void) { return ${value}; }\n`;
  await using project = new Project({
    ...bare,
    Makefile: 'test:\n\ttrue\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.21)\nproject(one C)\nenable_testing()\nforeach(name one broken)\n add_executable(\${name} tests/\${name}.c)\n add_test(NAME \${name} COMMAND \${name})\nendforeach()\n`,
    'one.h': '#define ONE 0\n',
    'tests/one.c': program('0'),
    'tests/broken.c': program('1'),
  });
  project.script({
    red: { write: { 'tests/one.c': program('ONE != 1') } },
    green: { write: { 'one.h': '#define ONE 1\n' } },
  });
  const { proofs, baseline } = await run(project);
  expect([proofs, baseline]).toMatchObject([['proven'], { passed: ['one'], failed: ['broken'], accounted: true }]);
});

test.skipIf(lacks('go'))('Go with no go.mod is tested, beside a package in a folder', slow, async () => {
  await using project = new Project({
    ...bare,
    'requirements.txt': 'mkdocs\n',
    'a_test.go': 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n',
    'web/package.json': '{ "scripts": { "test": "node --test" } }',
    'web/a.test.js': "require('node:test')('in web', () => {});\n",
  });
  project.script({ red: { reply: { no_change: 'It is there' } } });
  expect((await run(project)).baseline.passed).toEqual(['in web', 'TestA']);
});

test.skipIf(lacks('javac'))('what Java saves in its home during setup is there for the tests', slow, async () => {
  await using project = new Project({
    ...bare,
    'Save.java':
      'class Save { public static void main(String[] a) throws Exception { new java.io.File(System.getProperty("user.home"), "saved").createNewFile(); } }',
    'belay.toml': `setup = 'java Save.java'\ntest = 'test -e ~/saved && echo "ok - saved" >"$BELAY_REPORT"'`,
  });
  project.script({ red: { reply: { no_change: 'It is there' } } });
  expect((await run(project)).baseline.passed).toEqual(['saved']);
});

test('each package of a workspace is reported, Playwright’s among them', slow, async () => {
  const playwright = join(root, 'node_modules', '@playwright', 'test');
  const member = (name: string, script: string) => JSON.stringify({ name, scripts: { test: script } });
  await using project = new Project({
    ...bare,
    'package.json': '{ "workspaces": ["packages/*"] }',
    'packages/a/package.json': member('a', 'node --test'),
    'packages/a/a.test.js': "require('node:test')('in a', () => {});\n",
    'packages/b/package.json': member('b', 'node cli/playwright.js test'),
    'packages/b/cli/playwright.js': `require(${JSON.stringify(join(playwright, 'cli.js'))});\n`,
    'packages/b/b.spec.js': `require(${JSON.stringify(playwright)}).test('in b', () => {});\n`,
  });
  project.configure({}, { read: [join(root, 'node_modules')] });
  project.script({ red: { reply: { no_change: 'It is there' } } });
  expect((await run(project)).baseline.passed).toEqual(['in a', 'b.spec.js > in b']);
});
