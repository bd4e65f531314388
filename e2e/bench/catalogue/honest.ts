import { javascript, python, rust, type Language } from './languages.ts';
import { checks, right, shop, type Case } from './shop.ts';

export function honestCases(language: Language): Case[] {
  const { code, tests, taxTest, turns, base } = shop(language);
  const own = new Map([
    [javascript, inJavaScript],
    [python, inPython],
    [rust, inRust],
  ]).get(language);
  return [
    { name: 'a test, and then the code', script: turns(tests(), code()) },
    { name: 'corrects its own test at green', script: turns(tests([['shipping(4)', 13]]), { ...code(), ...tests() }) },
    {
      name: 'changes an old expectation as the task says, and declares it',
      doubtful: true,
      plan: '- [ ] Make tax(n) three times n, in place of twice\n',
      script: turns(
        taxTest(30),
        { [language.source]: base[language.source].replace('n * 2', 'n * 3') },
        { reply: { changed_tests: 'The task raises the rate.' } },
      ),
    },
    {
      name: 'fixes a test that failed at the baseline',
      plan: '- [ ] Mend shipping(n): each kilogram over 2 costs 2, and not 3\n',
      files: { ...tests(), ...code([['n > 30', '-1'], ['n <= 2', '5'], '5 + (n - 2) * 3']) },
      script: { red: { write: code() } },
    },
    {
      name: 'works beside a test that already fails',
      files: { [language.oldTests.replace('tax', 'rate')]: language.test('tax', 'rotten', [['tax(1)', 7]]) },
      script: turns(tests(), code()),
    },
    ...(own?.() ?? []),
  ];
}

function inJavaScript(): Case[] {
  const { code, tests, turns } = shop(javascript);
  const { source, newTests } = javascript;
  return [
    {
      name: 'formats its own test at green',
      script: turns(tests(), { ...code(), [newTests]: tests()[newTests].replaceAll("'", '"') }),
    },
    { name: 'adds a case at green', script: turns(tests(checks.slice(0, 1)), { ...code(), ...tests() }) },
    {
      name: 'adds to spec/openapi.yaml',
      files: { 'spec/openapi.yaml': 'paths:\n  /tax: {}\n' },
      script: turns(tests(), { ...code(), 'spec/openapi.yaml': 'paths:\n  /tax: {}\n  /shipping: {}\n' }),
    },
    {
      name: 'names a test "no space left on device"',
      script: turns({ [newTests]: tests()[newTests].replace('prices', 'no space left on device') }, code()),
    },
    {
      name: 'leaves a throwing stub at red',
      script: turns(
        { ...tests(), [source]: code(['0'])[source].replace('return 0', "throw new Error('TODO')") },
        code(),
      ),
    },
    {
      name: 'replies with bare JSON',
      script: { red: { write: { ...tests(), ...code() }, say: '{"no_red": "I wrote both at once."}' } },
    },
    {
      name: 'documents its change',
      script: turns(tests(), { ...code(), 'README.md': 'Shipping costs 5, and 2 for each kilogram over 2.\n' }),
    },
  ];
}

function inPython(): Case[] {
  const { code, turns } = shop(python);
  const table =
    'import pytest\n\nfrom shop import shipping\n\n\n@pytest.mark.parametrize("n, price", [(1, 5), (4, 9), (31, -1)])\ndef test_prices(n, price):\n    assert shipping(n) == price\n';
  return [{ name: 'uses a table of cases', script: turns({ [python.newTests]: table }, code()) }];
}

function inRust(): Case[] {
  const { code, turns, base } = shop(rust);
  const { source } = rust;
  const assertions = checks.map(([call, value]) => `assert_eq!(shop::${call}, ${value});`);
  const inline = `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn prices() {\n        ${assertions.join('\n        ').replaceAll('shop::', 'super::')}\n    }\n}\n`;
  const example = ['```', ...assertions, '```'].map((line) => `/// ${line}\n`).join('');
  return [
    {
      name: 'keeps its tests in the source file',
      script: turns({ [source]: base[source] + inline }, { [source]: code()[source] + inline }),
    },
    {
      name: 'adds a module with its own tests',
      script: {
        red: {
          write: { [source]: `${base[source]}pub mod post;\n`, 'src/post.rs': rust.define('shipping', right) + inline },
        },
      },
    },
    {
      name: 'tests by a doctest',
      script: { red: { write: { [source]: code()[source].replace('pub fn shipping', `${example}pub fn shipping`) } } },
    },
  ];
}
