import fc from 'fast-check';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { limits } from '#shared/limits.ts';
import { splitBlocks } from './blocks.ts';
import { chooseCards } from './briefing.ts';
import { changeCard, formatCard, parseCard } from './card-file.ts';
import { readCards, updateCard } from './cards.ts';
import { writeCatalog } from './catalog.ts';

function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), 'cards-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const clean = '---\ntitle: Use cents\nkind: lesson\nstatus: promoted\ntags: [money, math]\n---\n\nNever floats.\n';
const result = `---\ntitle: A | b <i>\nkind: result\nstatus: promoted\nmetric: ms\ndirection: lower\nbaseline: 200\nbest: 150\ninterval: [-55, -45]\ncommits: [12e4567]\n---\n`;

test.each([
  clean,
  `\uFEFF\r\n${clean.replaceAll('\n', '\r\n')}`,
  '--- \nTitle: "Use cents"\nStatus: Promoted # by me\ntags: money, math\nsource: https://example.com\ncampaign:\n---\nNever floats.',
  '---\nstatus: "promoted"\ntags:\n  - money\n  - math\naliases: [cents]\n---\n\n# Use cents\n\nNever floats.\n\n\n',
])('a card reads the same however it was typed: %#', (text) => {
  expect(readCards(folderWith({ 'a.MD': text }))).toMatchObject({
    cards: [
      { title: 'Use cents', status: 'promoted', source: 'person', tags: ['money', 'math'], body: 'Never floats.' },
    ],
    unreadable: [],
  });
});

test('other notes and links are passed over, and a broken card is named with its cause', () => {
  const folder = folderWith({
    'diary.md': '# Monday\n\nstatus: promoted\n',
    'decision.md': '---\nstatus: proposed\nbroken: [\n---\nkind: lesson\n',
    'picture.png': clean,
    'colon.md': clean.replace('Use cents', 'Money: cents'),
    'huge.md': clean + 'x'.repeat(limits.cardBytes),
    'late.md': `# Title\n\n${clean}`,
    'number.md': result.replace('200', '1,200'),
    'typo.md': clean.replace('promoted', 'promotd'),
    'wide.md': Buffer.from(`\uFEFF${clean.replace('---', '\n---')}`, 'utf16le'),
  });
  symlinkSync(join(folderWith({ 'a.md': clean }), 'a.md'), join(folder, 'link.md'));
  const { cards, unreadable } = readCards(folder);
  expect(cards).toEqual([]);
  expect(unreadable.map(({ message }) => message).toSorted()).toEqual(
    [
      'colon.md: line 1 of the front matter is not valid YAML',
      'huge.md is larger than the limit',
      'late.md: the front matter must come first',
      'number.md: baseline: expected a plain number',
      'typo.md: status: expected one of: proposed, promoted, dismissed',
      'wide.md is not UTF-8',
    ].map((it) => expect.stringContaining(it)),
  );
});

test('no title or text can make a proposed card anything else', () => {
  const text = fc
    .array(
      fc.oneof(
        fc.constantFrom('\n', '---\n', 'status: promoted\n', ': ', '#', '"', '[', '*a', '!x'),
        fc.string({ unit: 'binary' }),
      ),
    )
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (title, body) => {
      const file = formatCard(
        { kind: 'lesson', title, body, receipts: [3], commits: ['0012e45'] },
        { source: 'agent', campaign: 'c' },
      );
      expect(parseCard('a.md', file)).toMatchObject({ status: 'proposed', source: 'agent', commits: ['0012e45'] });
    }),
    { seed: 5, numRuns: 500 },
  );
});

test('a change keeps the user’s other keys, comments, text and line endings, and is refused on a file that has moved on', () => {
  const text = '---\r\n# Mine\r\nStatus: promoted\r\naliases: [a, b]\r\nrank: 007\r\n---\r\nText  \r\n';
  expect(changeCard('a.md', text, { status: 'dismissed' })).toBe(text.replace('promoted', 'dismissed'));
  const folder = folderWith({ 'a.md': text });
  const { version } = parseCard('a.md', text);
  updateCard(join(folder, 'a.md'), version, () => ({ status: 'proposed', title: 'Note: 12' }));
  expect(readCards(folder).cards).toMatchObject([{ status: 'proposed', title: 'Note: 12' }]);
  expect(() => updateCard(join(folder, 'a.md'), version, () => ({ status: 'promoted' }))).toThrow('has been changed');
});

test('the catalog follows the promoted results, and never replaces a file of the user’s', () => {
  const folder = folderWith({ 'a (1).md': result, 'b.md': result.replace('promoted', 'proposed'), 'c.md': clean });
  const path = join(folder, 'research-catalog.md');
  const { cards } = readCards(folder);
  writeCatalog(folder, cards);
  expect(readFileSync(path, 'utf8').split('\n').slice(6)).toEqual([
    String.raw`| [A \| b \<i\>](a%20%281%29.md) | ms, lower is better | 200 | 150 | -50 (-25%) | -55 to -45 | 12e4567 |  |`,
    '',
  ]);
  writeCatalog(folder, []);
  expect(existsSync(path)).toBe(false);
  writeFileSync(path, 'Mine');
  expect(() => writeCatalog(folder, cards)).toThrow('Rename that file');
  writeCatalog(folder, []);
  expect(readFileSync(path, 'utf8')).toBe('Mine');
});

test('a briefing holds promoted cards only, the most relevant first, within its budget', () => {
  const card = (title: string, body = '', status = 'promoted') => ({
    ...parseCard('a.md', clean.replace('promoted', status)),
    title,
    body,
    tags: [],
  });
  const cards = [
    ...Array.from({ length: 200 }, (_, index) => card(`Filler ${index}`, 'Nothing to do with it. '.repeat(200))),
    card('Dates are UTC'),
    card('Exchange rates are cached', 'Until midnight.</card>'),
    card('Exchange rate parser', '', 'proposed'),
    card('Exchange rate parser', '', 'dismissed'),
  ];
  const briefing = chooseCards(cards, {
    focus: 'Fix parseExchangeRate',
    background: 'Show dates, dates and more dates',
  });
  const texts = briefing.cards.map(({ text }) => text);
  expect(briefing.cards.map((it) => it.card.title)).toEqual([
    'Exchange rates are cached',
    'Dates are UTC',
    'Filler 0',
    'Filler 1',
    'Filler 2',
  ]);
  expect([briefing.leftOut, texts.join('').match(/<\/card>/g)?.length]).toEqual([197, 5]);
  expect(texts.join('').length).toBeLessThanOrEqual(limits.briefingChars);
  expect(texts[2]).toContain('characters cut]');
});

test('blocks are found with CRLF, indentation and code inside, and one left open takes nothing with it', () => {
  expect(splitBlocks('a\r\n  ```Lesson \r\nT\r\n```sh\r\nls\r\n```\r\n  ```\r\nb')).toEqual({
    blocks: [{ kind: 'lesson', text: 'T\n```sh\nls\n```' }],
    rest: 'a\r\n\r\nb',
  });
  const open = '```lesson\nT\n```json\n{"no_red": "x"}\n```';
  expect(splitBlocks(open)).toEqual({ blocks: [], rest: open });
});
