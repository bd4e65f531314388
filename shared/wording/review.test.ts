import { expect, test } from 'vitest';
import { carryEdits } from './review.ts';

const [one, three] = ['Merge\n\n- One', 'Merge\n\n- One\n- Two\n- Three'];

test('an edited message lists only what is merged, and keeps all that was typed', () => {
  const edited = 'Count up\n\n- One\n- Two\n- Three\n\nSee the plan.';
  expect(carryEdits(edited, three, one)).toBe('Count up\n\n- One\n\nSee the plan.');
  expect(carryEdits('Count up\n\n- One\n\nSee the plan.', one, three)).toBe(edited);
  expect(carryEdits(`${one}\nMine`, one, 'maths\n\n- One')).toBe('maths\n\n- One\nMine');
  expect(carryEdits('All my own', one, three)).toBe('All my own');
  expect(carryEdits('Merge\n\n- Three', three, three)).toBe('Merge\n\n- Three');
});
