import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseReply } from './reply.ts';

const block = (body: string) => `\`\`\`json\n${body}\n\`\`\``;

test.for([
  ['no block', 'I wrote the tests.', {}],
  ['a closing block', `Done.\n${block('{"no_red": "Docs"}')}\n`, { no_red: 'Docs' }],
  ['words after the block', `${block('{"blocked": "Which port?"}')}\nThanks.`, { blocked: 'Which port?' }],
  ['a number as an id', block('{"through": 3}'), { through: '3' }],
  ['Windows line endings', '```JSON\r\n{"no_change": "Done"}\r\n```\r\n', { no_change: 'Done' }],
  ['one line', '```json {"no_red": "Docs"} ```', { no_red: 'Docs' }],
  ['a fence in the reason', block('{"no_red": "Only a ``` sample"}'), { no_red: 'Only a ``` sample' }],
  ['a manifest quoted on the way', `${block('{"name": "a"}')}\nThat is all.`, {}],
  ['a quote and then a reply', `${block('{"name": "a"}')}\n${block('{"no_red": "Set-up"}')}`, { no_red: 'Set-up' }],
  ['two keys that go together', block('{"no_red": "a", "changed_tests": "b"}'), { no_red: 'a', changed_tests: 'b' }],
])('a message with %s is understood', ([, message, reply]) => {
  expect(parseReply(message)).toEqual({ reply });
});

test.for([
  [block('{no_red: "Docs"}'), 'not valid JSON'],
  [block('{"no_red": " "}'), 'each with some text'],
  [block('{"done": "yes"}'), 'keys are among'],
  [block('["no_red"]'), 'must be an object'],
  [block('{"blocked": "a", "no_red": "b"}'), 'cannot be combined'],
  [block('{"through": "2", "no_red": "b"}'), 'cannot be combined'],
  [`${block('{"no_red": "a"}')}\n${block('{"blocked": "b"}')}`, 'more than one'],
])('%j is malformed', ([message, problem]) => {
  expect(parseReply(message)).toEqual({ problem: expect.stringContaining(problem) });
});

test('a reply survives whatever prose comes before it, and whatever its reason says', () => {
  const prose = fc.string({ unit: fc.constantFrom('Done', '\n', '\r\n', ' ', '{', '"', '`x`', '😀', 'blocked:') });
  const why = fc.string({
    unit: fc.constantFrom('a', ' ', '\n', '"', '\\', '```', '```json', '}', '計'),
    size: 'medium',
  });
  const key = fc.constantFrom('no_red', 'no_change', 'blocked', 'changed_tests', 'through');
  const property = fc.property(
    prose,
    key,
    why,
    fc.constantFrom(0, 2),
    fc.boolean(),
    (before, name, words, indent, crlf) => {
      const reply = { [name]: `<${words}>` };
      const message = `${before}\n${block(JSON.stringify(reply, null, indent))}\n`;
      expect(parseReply(crlf ? message.replaceAll('\n', '\r\n') : message)).toEqual({ reply });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('any message gives a problem, or a reply whose keys it holds', () => {
  const unit = fc.constantFrom(
    '```json',
    '```',
    '\n',
    '{',
    '}',
    '[',
    '"blocked"',
    '{"no_red":"a"}',
    ':',
    '"a"',
    'null',
  );
  const property = fc.property(fc.string({ unit, maxLength: 12 }), (message) => {
    const parsed = parseReply(message);
    const evidence = 'problem' in parsed ? ['```json'] : Object.keys(parsed.reply);
    expect(evidence.filter((words) => !message.includes(words))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
