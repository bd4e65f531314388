import { expect, test } from 'vitest';
import { findMutants } from './mutants.ts';

const everyLine = (text: string) => new Set(text.split('\n').map((_, index) => index + 1));
const all = (path: string, text: string) => findMutants(path, text, everyLine(text));

async function changedTo(path: string, text: string, line: number) {
  const mutants = await findMutants(path, text, new Set([line]));
  return mutants.map((mutant) => mutant.text.split('\n')[line - 1]?.trim());
}

test('gives at most three for a changed line, the best first', async () => {
  const text = 'function f(a) {\n  if (a < 3) go();\n  return a + 1;\n}\n';
  expect((await findMutants('a.js', text, new Set([2]))).map(({ line, description }) => [line, description])).toEqual([
    [2, 'the condition `a < 3` was negated'],
    [2, '`<` became `>=`'],
    [2, '`3` became `4`'],
  ]);
});

test.each([
  ['a.py', 'def f(a):\n    self.a = a\n', 'pass'],
  ['a.py', 'def f(a):\n    return a not in b\n', 'return a in b'],
  ['a.py', 'def f(a):\n    return a if b else c\n', 'return a if not (b) else c'],
  ['a.go', 'package a; func f(a int) {\n  use(a)\n}', 'if false { use(a) }'],
  ['a.go', 'package a; func f() (T, error) {\n  return g()\n}', 'if true { return *new(T), nil }; return g()'],
  ['a.rs', 'fn f(a: &str) -> usize {\n  a.len()\n}', 'if true { 0 } else { a.len() }'],
  ['a.rs', 'fn f() {\n  let a: u8 = 255;\n}', 'let a: u8 = 254;'],
  ['A.java', 'class A { void f() {\n  if (a) return;\n} }', 'if (!(a)) return;'],
  ['a.c', 'int f(int a) {\n  if (a) return a;\n}', 'if (!(a)) return a;'],
  ['a.cs', 'class A { int F() {\n  return a * b;\n} }', 'return a / b;'],
  ['a.rb', 'def f(a)\n  a == b\nend', 'a != b'],
  ['a.php', '<?php function f($a) {\n  return $a - $b;\n}', 'return $a + $b;'],
])('%s: %j', async (path, text, first) => {
  expect((await changedTo(path, text, 2))[0]).toBe(first);
});

test.each([
  ['a.ts', "import a from 'a';\nexport * from 'b';\n// 1 + 1\ntype A = 1 | 'b';\nconsole.log(1 + 2);\nlet b: 3;"],
  ['a.js', "'use strict';\nconst a = require('a');\nmodule.exports = { a };\nif (a) logger.warn('b');"],
  ['a.js', 'if (import.meta.vitest) {\n  expect(1).toBe(1);\n}'],
  ['a.py', '"""Text."""\nimport a\n__all__ = ["a"]\n@cached(1)\nclass A:\n    b: Literal[1]\nlogging.info("a")'],
  ['a.rs', '#[cfg(test)]\nmod tests {\n  fn f() -> u8 { 1 }\n}\n#[test]\nfn g() { h(2); }'],
  ['a.go', 'package a\nimport "b"\ntype A struct { B int `json:"b"` }'],
  ['a.txt', 'if (a) b();'],
  ['a.js', `a(1);${' '.repeat(1024 * 1024)}`],
])('leaves alone case %#, in %s', async (path, text) => {
  expect((await all(path, text)).map(({ description }) => description)).toEqual([]);
});

test.each([
  ['a.js', 'export function f() {}'],
  ['a.ts', 'export const f = (): void => {\n};'],
  ['a.js', "function f() {\n  throw new Error('later');\n}"],
  ['a.py', 'def f():\n    pass'],
  ['a.py', 'def f():\n    """Later."""'],
  ['a.go', 'package a\nfunc F() {}'],
  ['a.rs', 'fn f() -> Thing { todo!() }'],
  ['a.rb', 'def f\nend'],
])('a placeholder offers one: %s %j', async (path, text) => {
  expect((await all(path, text)).map(({ description }) => description).join()).toMatch(/throws/);
});

test('keeps a byte order mark, line ends and wide characters', async () => {
  const text = '\uFEFF// é😀\r\nconst é = ["😀", a + b];\r\n';
  expect((await all('a.js', text))[0]).toMatchObject({ line: 2, text: text.replace('+', '-') });
});

test('turns the type check off, below a shebang', async () => {
  const [mutant] = await all('a.tsx', '#!/bin/env node\nconst a = <b c={true} />;');
  expect(mutant).toMatchObject({ line: 2, text: '#!/bin/env node\n// @ts-nocheck\nconst a = <b c={false} />;' });
});

test('copes with endless nesting', async () => {
  expect(await all('a.js', `a = ${'[\n'.repeat(20_000)}${']'.repeat(20_000)}`)).toHaveLength(1);
});

test('on a line that was edited, the part that is new is mutated first', async () => {
  const text = 'function f() {\n  return [false, "new words"];\n}\n';
  const first = async (removed) => (await findMutants('a.js', text, new Set([2]), removed)).map((it) => it.description);
  expect((await first(''))[0]).toContain('`false` became');
  expect((await first('  return [false, "old words"];'))[0]).toContain('new words');
});
