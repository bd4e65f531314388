import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, sourceFor } from '../support/starter-files.ts';

const whole = 'node --test --test-reporter=junit --test-reporter-destination=$BELAY_REPORT';

test('a quick test is given the changed files, whatever their names, and its report decides each gate', async () => {
  await using project = new Project({
    'belay.toml': stringify({ test: whole, quick_test: `${whole} $BELAY_CHANGED` }),
  });
  const name = 'one $(false) *';
  project.script({ ...honest(1, name), 'green 1 1': { write: { [`src/${name}.js`]: sourceFor(1) } } });
  const { rows, proofs } = await project.run();
  expect(proofs).toEqual(['proven']);
  expect(
    rows
      .filter(({ type, command }) => type === 'receipt' && command)
      .map(({ gate, command, verdict }) => `${gate} ${command === whole ? 'whole' : 'quick'} ${verdict}`),
  ).toEqual([
    'baseline whole pass',
    'red quick pass',
    'green quick fail',
    'green quick pass',
    'clean-checkout whole pass',
  ]);
});
