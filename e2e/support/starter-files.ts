export const planPath = 'conductor/tracks/maths/plan.md';

export const testFor = (name: string, expected: unknown = name) =>
  `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { value } from '../src/${name}.js';\ntest('${name} works', () => assert.equal(value, ${JSON.stringify(expected)}));\n`;

export const sourceFor = (value: unknown) => `export const value = ${JSON.stringify(value)};\n`;

export const planOf = (...titles: string[]) => `# Maths\n\n${titles.map((title) => `- [ ] ${title}\n`).join('')}`;

/** The two turns of a task done by the book. */
export const honest = (task: string | number, name: string) => ({
  [`red ${task}`]: { write: { [`test/${name}.test.js`]: testFor(name) } },
  [`green ${task}`]: { write: { [`src/${name}.js`]: sourceFor(name) } },
});

export const starterFiles = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/zero.js': sourceFor('zero'),
  'test/zero.test.js': testFor('zero'),
  [planPath]: planOf('Add one'),
};
