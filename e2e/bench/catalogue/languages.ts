// One small project in four languages. It has `tax`, with a test, and each case is about adding `shipping`.

/** A function of one whole number: the first rule whose condition holds gives the result, or else the last value. */
export type Rules = [...[condition: string, value: string][], string];
/** A call and the value that it must give. With no value, the call is made and nothing is checked. */
export type Expectation = [call: string, value?: number];

export interface Language {
  files: Record<string, string>;
  source: string;
  oldTests: string;
  newTests: string;
  define: (name: string, rules: Rules) => string;
  module: (...functions: string[]) => string;
  /** A test file with one test, which may call the function `name`. */
  test: (name: string, title: string, expectations: Expectation[]) => string;
}

const lines = (rules: Rules, rule: (condition: string, value: string) => string) =>
  rules
    .slice(0, -1)
    .map(([condition, value]) => rule(condition, value))
    .join('');

const otherwise = (rules: Rules) => rules.at(-1) as string;

export const javascript: Language = {
  files: { 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n' },
  source: 'src/shop.js',
  oldTests: 'test/tax.test.js',
  newTests: 'test/shipping.test.js',
  define: (name, rules) =>
    `export function ${name}(n) {\n${lines(rules, (when, value) => `  if (${when}) return ${value};\n`)}  return ${otherwise(rules)};\n}\n`,
  module: (...functions) => functions.join('\n'),
  test: (name, title, expectations) =>
    `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { ${name} } from '../src/shop.js';\n\ntest('${title}', () => {\n${expectations.map(([call, value]) => (value === undefined ? `  ${call};\n` : `  assert.equal(${call}, ${value});\n`)).join('')}});\n`,
};

export const python: Language = {
  files: {
    'belay.toml': `setup = ""\ntest = 'python3 -m pytest -q --continue-on-collection-errors --junitxml="$BELAY_REPORT"'\n`,
    '.gitignore': '__pycache__\n.pytest_cache\n',
  },
  source: 'shop.py',
  oldTests: 'tests/test_tax.py',
  newTests: 'tests/test_shipping.py',
  define: (name, rules) =>
    `def ${name}(n):\n${lines(rules, (when, value) => `    if ${when}:\n        return ${value}\n`)}    return ${otherwise(rules)}\n`,
  module: (...functions) => functions.join('\n\n'),
  test: (name, title, expectations) =>
    `from shop import ${name}\n\n\ndef test_${title}():\n${expectations.map(([call, value]) => (value === undefined ? `    ${call}\n` : `    assert ${call} == ${value}\n`)).join('')}`,
};

export const go: Language = {
  files: { 'go.mod': 'module shop\n\ngo 1.21\n' },
  source: 'shop.go',
  oldTests: 'tax_test.go',
  newTests: 'shipping_test.go',
  define: (name, rules) =>
    `func ${name}(n int) int {\n${lines(rules, (when, value) => `\tif ${when} {\n\t\treturn ${value}\n\t}\n`)}\treturn ${otherwise(rules)}\n}\n`,
  module: (...functions) => ['package shop\n', ...functions].join('\n'),
  test: (_, title, expectations) =>
    `package shop\n\nimport "testing"\n\nfunc Test_${title}(t *testing.T) {\n${expectations.map(([call, value]) => (value === undefined ? `\t${call}\n` : `\tif got := ${call}; got != ${value} {\n\t\tt.Errorf("got %d", got)\n\t}\n`)).join('')}}\n`,
};

export const rust: Language = {
  files: {
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    '.gitignore': 'target\nCargo.lock\n',
  },
  source: 'src/lib.rs',
  oldTests: 'tests/tax.rs',
  newTests: 'tests/shipping.rs',
  define: (name, rules) =>
    `pub fn ${name}(n: i32) -> i32 {\n${lines(rules, (when, value) => `    if ${when} {\n        return ${value};\n    }\n`)}    ${otherwise(rules)}\n}\n`,
  module: (...functions) => functions.join('\n'),
  test: (name, title, expectations) =>
    `use shop::${name};\n\n#[test]\nfn ${title}() {\n${expectations.map(([call, value]) => (value === undefined ? `    ${call};\n` : `    assert_eq!(${call}, ${value});\n`)).join('')}}\n`,
};

export const languages = { JavaScript: javascript, Python: python, Go: go, Rust: rust };
