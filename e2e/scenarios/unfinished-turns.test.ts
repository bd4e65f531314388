import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { shellProject } from '../support/shell-project.ts';
import { honest } from '../support/starter-files.ts';

test('the reason that an agent gives for stopping reaches the director', async () => {
  await using project = shellProject();
  // The scripted agent always says `end_turn`, so its answers are rewritten.
  const { agents } = parse(project.read(join(project.belayHome, 'config.toml')));
  const command = ['bash', '-c', `"$@" | sed -u s/end_turn/max_tokens/`, 'agent', ...agents.scripted.command];
  project.configure({ agents: { scripted: { ...agents.scripted, command } } });
  const turns = honest(1, 'one');
  project.script({ ...turns, 'red 1': { ...turns['red 1'], first: {} } });
  const { rows, proofs } = await project.run();
  expect(rows.find(({ type }) => type === 'turn_ended').error).toContain('"max_tokens"');
  expect(proofs).toEqual(['proven']);
});
