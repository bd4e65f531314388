import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tickTasks } from '#shared/schemas/track.ts';
import { readChecklist } from './checklist.ts';

const outline = (...lines: string[]) => readChecklist(lines.join('\n')).map(({ id, title }) => `${id}|${title}`);

test('only x and X are done', () => {
  const plan = ['x', 'X', ' ', '~', '-', ''].map((mark) => `- [${mark}] Task\n`).join('');
  expect(readChecklist(plan).map(({ done }) => done)).toEqual([true, true, false, false, false, false]);
});

test.for([
  ['- [ ] Task: Add one', '1|Add one'],
  ['* [ ] **Task:** Add one', '1|Add one'],
  ['1. [ ] Add one', '1|Add one'],
  ['- [ ] T012 [P] Add one', 'T012|[P] Add one'],
  ['- [ ] 4. Add one', '4|Add one'],
  ['- [ ]* 2.3 Add one', '2.3|Add one'],
  ['- [ ] Task 1.2: Add one', '1.2|Add one'],
  ['- [ ] 404 pages get a title', '1|404 pages get a title'],
  ['\u200B- [ ] Add one', '1|Add one'],
  ['\u001B[32m- [ ] Add one\u001B[0m', '1|Add one'],
  ['\uFEFF- [ ] Add one\r', '1|Add one'],
])('%j is read as %j', ([line, expected]) => {
  expect(outline(line, '')).toEqual([expected]);
});

test('nested items, and items that extend a number, are part of their task', () => {
  const tasks = readChecklist(
    '## Parser\n- [ ] 1. Read\n  - [x] Lines\n- [ ] 1.1 Words\n- [ ] 10. Write\n\nA footnote.\n',
  );
  expect(tasks).toMatchObject([
    { id: '1', done: false, section: 'Parser', text: '- [ ] 1. Read\n  - [x] Lines\n- [ ] 1.1 Words' },
    { id: '10', text: '- [ ] 10. Write' },
  ]);
});

test('boxes in fences and comments, links and legends are not tasks', () => {
  const others = ['```md', '- [ ] Fenced', '```', '<!--', '- [ ] Dropped', '-->', '- [x](x.md)', '- [P] Parallel'];
  expect(outline(...others, '- [ ] Real')).toEqual(['1|Real']);
});

test('ids that repeat give way to positions', () => {
  expect(outline('# A', '- [ ] 1. One', '# B', '- [ ] 1. Two')).toEqual(['1|One', '2|Two']);
});

test('only an explicit step for a person is manual', () => {
  const plan = "- [ ] Conductor - User Manual Verification 'A'\n- [ ] [manual] Sign\n- [ ] Write the manual\n";
  expect(readChecklist(plan).map(({ manual }) => manual)).toEqual([true, true, false]);
});

test('ticking changes only the boxes of the chosen tasks', () => {
  const item = fc.record({
    bullet: fc.constantFrom('-', '*', '+', '1.'),
    mark: fc.constantFrom(' ', '~', 'X'),
    title: fc.string({ unit: fc.constantFrom('a', 'é', '😀', ' ', '[ ]', '*') }),
    after: fc.constantFrom([], [''], ['    - [ ] Nested'], ['```', '- [ ] Fenced', '```'], ['## Phase']),
    chosen: fc.boolean(),
  });
  const [start, ending] = [fc.constantFrom('', '\uFEFF', '# 計画\n'), fc.constantFrom('\n', '\r\n')];
  const property = fc.property(fc.array(item), start, ending, (items, opening, newline) => {
    const write = (markOf) =>
      opening + items.flatMap((it) => [`${it.bullet} [${markOf(it)}] Do ${it.title}`, ...it.after, '']).join(newline);
    const plan = write(({ mark }) => mark);
    const tasks = readChecklist(plan);
    expect(tasks).toHaveLength(items.length);
    const chosen = tasks.filter((_, index) => items[index].chosen);
    expect(tickTasks(plan, chosen)).toBe(write((it) => (it.chosen && it.mark !== 'X' ? 'x' : it.mark)));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('any text gives distinct ids, and is all done once ticked', () => {
  const unit = fc.constantFrom('- [ ] ', '- [x] ', '\n', '\r\n', '  ', '1.', '1.1 ', 'T1 ', '# ', '```', '<!--', 'a');
  const property = fc.property(fc.string({ unit, maxLength: 40, size: 'max' }), (plan) => {
    const tasks = readChecklist(plan);
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(tasks.length);
    expect(readChecklist(tickTasks(plan, tasks)).map(({ done }) => done)).toEqual(tasks.map(() => true));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.for(['>', '!', '?', '*', 'o', '✔️', '🚧'])('an item marked [%s] is open, and can be ticked', (mark) => {
  const plan = `- [${mark}] First\n- [x] Second\n- [1](https://example.com) is a link\n`;
  const [first, ...others] = readChecklist(plan);
  expect([first?.title, first?.done, others.length]).toEqual(['First', false, 1]);
  expect(plan.slice(first?.tick.start, first?.tick.end)).toBe(mark);
});

test('a fence or a comment ends at its closing line, or with the item that holds it', () => {
  const lines = [
    ['- [ ] One', '  ```', '  - [ ] Fenced', '- [ ] Two', '', '````', '```', '- [ ] Fenced', '````'],
    ['``` not a fence ```', '<!-- a note -->', '- [ ] Three', '', '~~~', '```', '- [ ] Fenced'],
  ].flat();
  expect(outline(...lines)).toEqual(['1|One', '2|Two', '3|Three']);
});
