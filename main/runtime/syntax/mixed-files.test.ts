import { describe, expect, test } from 'vitest';
import { calledScripts } from './called-scripts.ts';
import { mayBeMixed, testSideOf, withTestsOf } from './mixed-files.ts';

const commands = 'npm test\nmake check';

// Each makes a file from its source and its tests, which may be none.
const files: [string, (source: string, tests: string) => string][] = [
  ['a.rs', (s, t) => `fn f() { ${s}() }\n${t && `\n#[cfg(test)]\nmod tests {\n  fn g() { ${t}() }\n}\n`}`],
  ['b.rs', (s, t) => `mod m {\n${t && `  #[tokio::test]\n  fn g() { ${t}() }\n\n`}  fn f() { ${s}() }\n}\n`],
  ['c.rs', (s, t) => `impl A {\n${t && `  /// \`\`\`\n  /// ${t}();\n  /// \`\`\`\n`}  fn f() { ${s}() }\n}\n`],
  ['d.rs', (s, t) => `//! Text.\r\n${t && `//! \`\`\`\r\n//! ${t}();\r\n//! \`\`\`\r\n`}fn f() { ${s}() }\r\n`],
  ['a.py', (s, t) => `def f():\n${t && `    """\n    >>> ${t}()\n    1\n    """\n`}    return ${s}\n`],
  ['a.ts', (s, t) => `${s}();\n${t && `\nif (import.meta.vitest) {\n  ${t}();\n}\n`}`],
  ['vite.config.ts', (s, t) => `export default defineConfig({ base: '${s}'${t && `, test: { dir: '${t}' }`} });\n`],
  ['package.json', (s, t) => JSON.stringify({ main: s, ...(t && { scripts: { test: 'npm run b', preb: t } }) })],
  ['pyproject.toml', (s, t) => `[project]\nname = "${s}"\n${t && `[tool.ruff.lint]\nignore = ["${t}"]\n`}`],
  ['Cargo.toml', (s, t) => `[package]\nname = "${s}"\n${t && `[[test]]\nname = "${t}"\n[lib]\ndoctest = false\n`}`],
  ['setup.cfg', (s, t) => `${t && `[tool:pytest]\naddopts = ${t}\n\n`}[metadata]\nname = ${s}\n`],
  ['.npmrc', (s, t) => `tag=${s}\n${t && `script-shell=${t}\n`}`],
  ['Makefile', (s, t) => `all:\n\t${s}\n${t && `\ncheck: all lint\nlint:\n\t${t}\n`}`],
];

describe.each(files)('%s', (path, make) => {
  test.each([
    ['oldTest', 'newTest'],
    ['', 'newTest'],
    ['oldTest', ''],
  ])('from %j to %j', async (before, after) => {
    const source = make('oldCode', before);
    expect(mayBeMixed(path)).toBe(true);
    expect(await withTestsOf(path, source, make('newCode', before), commands)).toBe(source);
    expect(await withTestsOf(path, source, make('oldCode', after), commands)).toBe(make('oldCode', after));
    const mixed = await withTestsOf(path, source, make('newCode', after), commands);
    expect(mixed).toContain('oldCode');
    expect(mixed).not.toMatch(/newCode|oldTest/);
    expect(await testSideOf(path, mixed, commands)).toBe(await testSideOf(path, make('newCode', after), commands));
    expect(mixed.includes('newTest')).toBe(after !== '');
  });

  test('takes a missing or broken file', async () => {
    for (const odd of ['', '{["\'(', 'null']) {
      expect(await withTestsOf(path, odd, make('newCode', 'newTest'), commands)).not.toContain('newCode');
      expect(await withTestsOf(path, make('oldCode', 'oldTest'), odd, commands)).toContain('oldCode');
      expect(await testSideOf(path, odd, commands)).toBe('');
    }
  });
});

test('a new nested manifest is source', async () => {
  const manifest = '{"scripts":{"test":"jest"}}';
  expect(await withTestsOf('a/package.json', '', manifest, commands)).toBe('');
  expect(await withTestsOf('a/package.json', manifest, '', commands)).toBe(manifest);
});

test('code that is left out of tests is source', async () => {
  expect(await testSideOf('a.rs', '#[cfg(not(test))]\nfn f() {}\n/// ```text\n/// a\n/// ```\nfn g() {}', '')).toBe('');
});

test('finds the scripts that commands call', () => {
  const scripts = { test: 'run-s test:*', 'test:a': 'node --test && node a.js', pretest: './b/c.sh', other: 'sh d.sh' };
  expect(calledScripts('npm test\nbash -e e.sh', JSON.stringify({ scripts })).sort()).toEqual([
    'a.js',
    'b/c.sh',
    'e.sh',
  ]);
  expect(calledScripts('pytest', JSON.stringify({ scripts }))).toEqual([]);
});
