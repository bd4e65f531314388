import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tickTasks } from '#shared/schemas/track.ts';
import { readStories } from './stories.ts';

const read = (json: unknown) => readStories(JSON.stringify(json), 'prd.json');

test.for(['userStories', 'stories'])('stories under %s become tasks', (key) => {
  const stories = [
    { id: 'US-1', title: 'Log in', description: 'As a user', acceptanceCriteria: ['It works'], passes: true },
    { title: 'Sign [manual]' },
  ];
  expect(read({ [key]: stories })).toMatchObject([
    { id: 'US-1', done: true, manual: false, text: 'Log in\nAs a user\n- It works' },
    { id: '2', done: false, manual: true },
  ]);
});

test('ticking sets `passes`, and leaves every other byte', () => {
  const plan = '\uFEFF{ "userStories": [\r\n\t{"title": "é 😀", "passes" : false}, // soon\r\n\t{"title": "b"},\r\n] }';
  expect(tickTasks(plan, readStories(plan, 'prd.json'))).toBe(
    plan.replace('false', 'true').replace('{"title": "b"', '{"passes": true,"title": "b"'),
  );
});

test.for([
  ['{\n"userStories": [\n{"title": }]}', 'line 3 is not valid JSON'],
  ['{"tasks": []}', 'under the key "userStories"'],
  ['{"stories": [{"title": "a"}, {"title": "b", "passes": "yes"}]}', 'story 2, key "passes"'],
])('%j is refused with its place', ([plan, message]) => {
  expect(() => readStories(plan, 'prd.json')).toThrow(message);
});

test('however the file is laid out, ticking passes the chosen stories and means nothing else', () => {
  const words = fc.string({ unit: fc.constantFrom('a', '😀', '"passes": false', '\\', '\n', '//') });
  const story = fc.record({ title: words, notes: words, passes: fc.boolean() }, { requiredKeys: ['title'] });
  const layout = fc.tuple(
    fc.constantFrom('', '\uFEFF'),
    fc.constantFrom('', '  ', '\t'),
    fc.constantFrom('\n', '\r\n'),
  );
  const property = fc.property(fc.array(fc.tuple(story, fc.boolean())), layout, (pairs, [bom, indent, newline]) => {
    const plan = bom + JSON.stringify({ stories: pairs.map(([it]) => it) }, null, indent).replaceAll('\n', newline);
    const ticked = tickTasks(
      plan,
      readStories(plan, 'prd.json').filter((_, index) => pairs[index][1]),
    );
    const expected = pairs.map(([it, chosen]) => ({ ...it, ...(chosen && { passes: true }) }));
    expect(JSON.parse(ticked.slice(bom.length)).stories).toEqual(expected);
    expect(ticked.split(newline)).toHaveLength(plan.split(newline).length);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
