import { expect, test } from '@playwright/test';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

const fee = `export function fee(weight) {
  if (weight > 20) return 9;
  const base = weight * 2;
  return base + 1;
}
export const untested = (total) => total * 3;
`;
const feeTest = (name, check) =>
  `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport * as fees from '../src/fee.js';\ntest('${name}', () => assert.equal(${check}));\n`;
const padding = '// Nothing to see.\n'.repeat(60);
const oldTest = (expected) => `${testFor('zero', expected)}${padding}`;

test('a review puts doubts first, and shows them and the mutants on their lines', { tag: '@slow' }, async () => {
  await using project = new Project({
    [planPath]: planOf('Charge by weight', 'Call zero nil, and add a currency'),
    'test/zero.test.js': oldTest('zero'),
  });
  project.proveFully();
  const opinion = (text, test, findings) => ({ reply: { criteria: [{ text, met: true, test }], findings } });
  project.script({
    'red 1': { write: { 'test/fee.test.js': feeTest('a light parcel', 'fees.fee(3), 7') } },
    'green 1': { write: { 'src/fee.js': fee }, say: 'Added the fee.\nWARNING: I could not run the generator.' },
    'review 1': opinion('The fee grows with the weight', 'a light parcel', [
      { path: 'src/fee.js', line: 2, text: 'Heavy parcels cost less than light ones.' },
      { path: 'src/fee.js', line: 5, text: 'Nothing ends the function.' },
    ]),
    'red 2': {
      write: { 'test/zero.test.js': oldTest('nil'), 'test/currency.test.js': feeTest('euros', "fees.currency, 'EUR'") },
      reply: { changed_tests: 'The task renames zero' },
    },
    'green 2': {
      write: {
        'src/zero.js': sourceFor('nil'),
        'src/fee.js': `export const currency = 'EUR';\n\n${fee.replace(/^}/m, '} // fee')}`,
      },
    },
    'review 2': opinion('Zero is nil', 'zero works', [{ path: 'test/zero.test.js', line: 50, text: 'Idle comments.' }]),
  });
  const { json } = await project.run();
  await using belay = await launch(project);
  const { page, button, inspect } = belay;
  await belay.go('Autodev');
  await button('Review and merge').click();
  const changes = page.getByRole('region', { name: 'Changes' });
  const doubts = page.getByRole('region', { name: 'Doubts' });
  const selected = changes.locator('[data-line][data-selected-line]');
  const follow = async (place) => {
    await changes.evaluate((element) => element.scrollTo(0, 0));
    await doubts.getByRole('button', { name: place }).press('Enter');
  };
  await expect(doubts).toContainText(/Heavy parcels.*could not run the generator.*Changed behaviour.*zero works/);
  await button(/Charge by weight · proven/).click();
  await expect(page.getByRole('region', { name: 'Evidence' })).toContainText(
    /survived.*a model’s word.*Met: The fee grows with the weight \(test: a light parcel\).*The agent’s word/s,
  );
  await inspect('evidence-doubts');

  // The second task moved this line down by two.
  await follow(/^src\/fee\.js:4$/);
  await expect(selected).toContainText('weight > 20');
  await expect(changes.getByRole('note').filter({ hasText: 'Heavy parcels' })).toBeInViewport();
  await changes
    .getByRole('button', { name: /^Mutant caught/ })
    .last()
    .press('Enter');
  await expect(changes.getByRole('note').filter({ hasText: 'Mutant caught' })).toBeVisible();
  await expect(changes.getByRole('note').filter({ hasText: 'Mutant survived' }).first()).toBeVisible();
  await expect(changes.getByRole('note').filter({ hasText: 'Nothing ends' })).toHaveCount(0);
  await inspect('evidence-lines');

  // This one is among the unchanged lines that the diff folds away.
  await follow('test/zero.test.js:50');
  await expect(changes.getByRole('note').filter({ hasText: 'Idle comments' })).toBeInViewport();

  // The second task changed this one, so only the first task's diff has it.
  await follow(/^src\/fee\.js:5 at/);
  await expect(page.getByLabel('What to review')).toHaveValue(json.tasks[0].commit);
  await expect(changes.getByRole('note').filter({ hasText: 'Nothing ends' })).toBeInViewport();
  await inspect('evidence-task');
});
