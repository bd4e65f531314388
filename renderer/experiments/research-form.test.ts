import { expect, test } from 'vitest';
import { blankForm, formOf, readForm } from './research-form.ts';

const spec = {
  goal: 'Faster',
  measure: 'sh bench.sh',
  metric: 'ms',
  direction: 'lower' as const,
  editable: ['src/*.{js,ts}', 'lib'],
  pattern: 'took (\\d+)',
  experiments: 7,
  plateau: 3,
  repeats: 2,
};

test('an edit keeps the settings that the form does not show, and drops one that was emptied', () => {
  expect(readForm(formOf(spec), spec).spec).toEqual(spec);
  expect(readForm({ ...formOf(spec), pattern: ' ' }, spec).spec).not.toHaveProperty('pattern');
});

test.for(['0', '1.5', 'many', '1e9'])('%s experiments are refused in plain words', (experiments) => {
  expect(readForm({ ...formOf(spec), experiments })).toEqual({ problem: expect.stringContaining('whole number') });
});

test('a form that is not filled in yet has no problem', () => expect(readForm(blankForm)).toEqual({}));
