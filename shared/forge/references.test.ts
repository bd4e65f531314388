import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { closingOnly, inert } from './references.ts';

const pieces = [
  ...'@#!&;:/\\`*_[]()<>|~$-+=. \n1a'.split(''),
  'GH-',
  'www',
  'http',
  'Fixes ',
  '<!--',
  '&#64;',
  '```',
  '    ',
];

test('any text stays one paragraph of the same words, with nothing in it that a forge acts on', () => {
  const texts = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 12 }).map((it) => it.join(''));
  fc.assert(
    fc.property(texts, (text) => {
      fc.pre(text.trim() !== '');
      const { children } = fromMarkdown(inert(text));
      expect(children).toMatchObject([{ type: 'paragraph', children: [{ type: 'text' }] }]);
      const shown = children[0].children[0].value;
      expect(shown.replaceAll('\u200b', '')).toBe(text.replace(/\s+/g, ' ').trim());
      expect(shown).not.toMatch(/[@#!][\w/]|GH-\d|:\/\/|www\./);
      expect(inert(text)).not.toMatch(/^\/|(?<!\\)\|/);
    }),
    { seed: 18, numRuns: 500 },
  );
});

test('an ordinary name is left as it is', () => {
  expect(inert('test_split_bill (src/a.py:12), 3 caught')).toBe('test_split_bill (src/a.py:12), 3 caught');
});

test.for([
  ['Fixes #12', '', 'Fixes (see #12)'],
  ['closed: a/b#1, #2 and GH-3.', '', 'closed (see a/b#1, #2 and GH-3).'],
  ['Resolving issue https://forge.example/a/b/-/issues/4', '', 'Resolving (see https://forge.example/a/b/-/issues/4)'],
  ['Fix #12', '- [ ] Mend the crash (#12)', 'Fix #12'],
  ['Fix #1', '- [ ] Mend the crash (#12)', 'Fix (see #1)'],
  ['Fix the prefix #12 uses', '', 'Fix the prefix #12 uses'],
])('a commit message closes only what the user’s plan names: %s', ([message, plan, expected]) => {
  expect(closingOnly(message, plan)).toBe(expected);
});
