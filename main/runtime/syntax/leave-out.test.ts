import { expect, test } from 'vitest';
import { leafOf, leaveOutTests } from './leave-out.ts';

const script = "t('b', () => {});\nsuite('a', () => {\n  t('b', () => {});\n  t.each([1])('c %i', () => {});\n});";

test.each([
  ['a.js', "test('a', (t) => {\nt.test('b', f);\n});", 'a > b', "void (() => t.test('b', f));"],
  ['a.js', script, 'a > b', "  t.skip('b', () => {});"],
  ['a.js', script, 'a.js > a b', "  t.skip('b', () => {});"],
  ['a.js', script, 'b', "t.skip('b', () => {});"],
  ['a.js', script, 'a.js > a > c 1', "  t.skip.each([1])('c %i', () => {});"],
  [
    'a.py',
    'def test_b(): pass\nclass TestA:\n  def test_b(s): pass',
    'a.TestA > test_b[1]',
    '  @__import__("unittest").skip("left out")',
  ],
  ['a_test.go', 'package a\nfunc TestA(t *T) {}\nfunc TestAB(t *T) {}', 'TestA/b', 'func _TestA(t *T) {}'],
  [
    'a.rs',
    'mod t {\n#[test] fn a() {}\n#[test] fn b() {}\n}',
    'm::t::a - should panic',
    '#[cfg(any())] #[test] fn a() {}',
  ],
])('%s, case %#', async (path, text, name, changed) => {
  const lines = (await leaveOutTests(path, text, [name])).split('\n');
  expect(lines.filter((line) => !text.split('\n').includes(line))).toEqual([changed]);
  expect(text).toContain(leafOf(name));
  expect(await leaveOutTests(path, text, ['other'])).toBe(text);
});

test('a JUnit test is skipped in its own class alone', async () => {
  const text = 'import org.junit.jupiter.api.Test;\nclass A { @Test void t() {} class B { @Test void t() {} } }';
  expect(await leaveOutTests('A.java', text, ['a.A$B > t()'])).toBe(
    text.replace('class B { ', 'class B { @org.junit.jupiter.api.Disabled '),
  );
});
