import { expect, test } from 'vitest';
import { graphOf } from '#shared/tasks/graph.ts';
import { readTasks } from './read.ts';

/** What each open task needs directly, as in "3: 1 2". A question mark is for a task that the plan is silent about. */
const graph = (plan: string, path = 'plan.md') =>
  graphOf(readTasks(plan, path), null, ({ done }) => done).map(({ task, needs, assumed }) =>
    `${task.id}: ${assumed ? '?' : needs.join(' ')}`.trim(),
  );
const lastOf = (line: string) => graph(`- [ ] One\n- [ ] Two\n- [ ] Three\n- [ ] Four\n${line}\n`).at(-1);

test.each([
  '  - Needs: 2, 3',
  '  - needs:2,3.',
  '\t* **Needs:** 2 and 3\r',
  '  - **Needs**: Task 2, Task 3',
  '  • NEEDS : tasks 2-3',
  '  - Needs: 2–3',
  '  - Needs：2、3',
  '  - Needs:\u00A02;\u00A03',
  '  Needs: #2 #3',
  '  - Needs: [2, 3]',
  '  - Needs: `2`, `3` (the parser)',
  '  - Needs: 2 (the reader), 3 (the writer)',
  '  - Needs: 2\n  - Needs: 3',
  '  - Needs:\n    - 2\n    - Task 3',
  '  - [ ] Needs: 2 & 3',
  '  - _Depends: 2, 3_',
  '  - Depends on: 2, 3',
  '  - Dependencies: 2, 3',
  '  - Blocked by: 2, 3',
  '  - This depends on tasks 2 and 3 being done',
  '  (depends on 2 through 3)',
])('%j names two tasks', (line) => expect(lastOf(line)).toBe('4: 2 3'));

test.each([
  '  - Needs: none',
  '  - needs: None.',
  '  - **Depends on:** nothing',
  '  - Dependencies: N/A',
  '  - Needs: -',
])('%j needs nothing', (line) => expect(lastOf(line)).toBe('4:'));

test.each([
  '  - Needs: a running database',
  '  - Needs: 2 GB of memory',
  '  - Needs: 64-bit integers',
  '  - Dependencies: react, zod',
  '  - The result depends on the locale',
  '  - It depends on UTF-8.',
  '  - It depends on 3 settings',
  '  - It does not depend on task 2',
  '  - Depends on #812',
  '  - _Requirements: 1.1, 2.3_',
  '  ```yaml\n  needs: 2\n  ```',
  '  <!-- Needs: 2 -->',
])('%j says nothing of other tasks', (line) => expect(lastOf(line)).toBe('4: ?'));

test('Spec Kit’s marked neighbours do not need each other, and the rest run in order', () => {
  const plan = `## Setup
- [x] T001 Start
- [ ] T002 Lay out
- [ ] T003 [P] Lint
- [ ] T004 [P] [US1] Format
## Story
- [ ] T005 [P] Model
- [ ] T006 [P] Other model
- [ ] T007 Service (depends on T005)
- [ ] T008 Endpoint
- [ ] T009 Docs
  - Needs: t3`;
  expect(graph(plan).join('|')).toBe(
    'T002:|T003: T002|T004: T002|T005: T003 T004|T006: T003 T004|T007: T003 T004 T005|T008: T006 T007|T009: T003',
  );
});

test('Kiro’s marks count on a task or on all of its parts, and a part stands for its task', () => {
  const plan = `- [ ] 1. Base
- [ ] 1.1 Types
- [ ] 1.2 Store
  - _Depends: 1.1_
- [ ] 2. (P) Mail
- [ ] 3. Jobs
- [ ] 3.1 (P) Queue
- [ ] 3.2 (P) Worker
- [ ] 4. Wire up
  - _Depends: 3.2_`;
  expect(graph(plan)).toEqual(['1:', '2: 1', '3: 1', '4: 3']);
});

test('a story’s dependsOn is read, whatever its ids look like', () => {
  const userStories = [
    { id: 'login', title: 'A', dependsOn: [] },
    { id: 'US-2', title: 'B', dependsOn: ['login'] },
    { id: 3, title: 'C', dependsOn: 'login, US-2' },
    { id: 'US-4', title: 'D', notes: 'Depends on US-2.' },
    { id: 'US-5', title: 'E', dependsOn: null },
  ];
  expect(graph(JSON.stringify({ userStories }), 'prd.json').join('|')).toBe(
    'login:|US-2: login|3: login US-2|US-4: US-2|US-5: ?',
  );
});

test('where each phase counts from 1, an id is that of the same phase', () => {
  expect(graph('## A\n- [ ] 1. A\n- [ ] 2. B\n## B\n- [ ] 1. C\n- [ ] 2. D\n  - Needs: 1').at(-1)).toBe('4: 3');
});

test('a finished task is needed by nobody, and what it says is not checked', () => {
  expect(graph('- [ ] One\n- [x] Two\n  - Needs: 9\n- [ ] Three\n  - Needs: 2')).toEqual(['1: ?', '3:']);
});

test.each([
  ['- [ ] A\n- [ ] B\n  - Needs: 1, 7', 'plan.md: task 2 needs "7", and there is no such task. Its tasks are: 1, 2.'],
  ['- [ ] A\n- [ ] B\n  - Needs: 1, too', 'task 2 needs "too"'],
  ['- [ ] T001 A\n- [ ] T002 B (depends on T009)', 'task T002 needs "T009"'],
  ['- [ ] 1. A\n- [ ] 2. B\n  - Needs: 1.4', 'task 2 needs "1.4"'],
  ['- [ ] A\n  - Needs: 1', 'plan.md has a cycle: task 1 needs 1.'],
  [
    '- [ ] A\n  - Needs: 3\n- [ ] B\n  - Needs: 1\n- [ ] C\n  - Needs: 2',
    'task 1 needs 3, which needs 2, which needs 1.',
  ],
])('%j is refused by name', (plan, message) => expect(() => graph(plan)).toThrow(message));

test('an unknown story is refused by name', () => {
  const plan = JSON.stringify({ userStories: [{ id: 'a', title: 'A', dependsOn: ['b'] }] });
  expect(() => graph(plan, 'prd.json')).toThrow('prd.json: task a needs "b"');
});
