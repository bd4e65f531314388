import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { Project, promptsOf } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

const threeTasks = { [planPath]: planOf('Write tests', 'Half', 'Rest') };
const slice = {
  'red 1': { write: { 'test/a.test.js': testFor('a') }, reply: { through: '3' } },
  'green 3': { write: { 'src/a.js': sourceFor('a') } },
};
const places = (campaign) => promptsOf(campaign).map((prompt) => prompt.split('\n')[0].replace(/\w+: |\| /g, ''));
const noTests = { 'package.json': null, 'src/zero.js': null, 'test/zero.test.js': null };

test('a task in a slice that is passed over in silence is asked for again', async () => {
  await using project = new Project(threeTasks);
  project.script({ ...slice, 'green 2 2': { reply: { no_change: 'Nothing to split' } } });
  const { json, proofs } = await project.run();
  expect(places(json)).toEqual(['red 1 1', 'green 2 1', 'green 2 2', 'green 3 1']);
  expect(proofs).toEqual(['proven', 'proven', 'proven']);
});

test('a task in a slice that ran out of time is taken up again on resuming', async () => {
  await using project = new Project({ ...threeTasks, 'belay.toml': '[failcount]\nno_progress_minutes = 0.03' });
  project.script({ ...slice, 'green 2 1': { hang: true }, 'green 2 2': { write: { 'src/half.js': '' } } });
  expect((await project.run()).json.signal).toBe('no_progress');
  project.write({ 'belay.toml': null });
  expect(places((await project.run('--resume')).json).slice(2)).toEqual(['green 2 2', 'green 3 1']);
});

test('with no test command, a slice ticks no task that was never prompted', async () => {
  await using project = new Project({ ...noTests, ...threeTasks, 'belay.toml': 'checks = ["true"]' });
  project.script({ 'red 1': slice['red 1'], red: { reply: { blocked: 'How?' } } });
  const { json, proofs } = await project.run();
  expect(proofs).toEqual(['checked', 'blocked', 'blocked']);
  expect(project.read(join(json.workspace, planPath)).match(/\[.\]/g)).toEqual(['[x]', '[ ]', '[ ]']);
});

test('a turn that the limit on hours cuts short claims nothing, even with no command to judge it', async () => {
  await using project = new Project({ ...noTests, 'belay.toml': '[limits]\nhours = 0.0007' });
  project.script({ red: { write: { 'README.md': 'Half' }, hang: true } });
  const { json, proofs } = await project.run();
  expect([json.signal, proofs, json.failcount.red_phase_failures]).toEqual(['budget', [null], 0]);
});

test('a turn that the model cut short is judged if it left work, and is no failed task if it left none', async () => {
  await using project = new Project();
  // The scripted agent always says `end_turn`, so its first such answer and its later ones are rewritten.
  const { agents } = parse(project.read(join(project.belayHome, 'config.toml')));
  const rewrite = `"$@" | sed -u '0,/end_turn/s//max_tokens/; s/end_turn/refusal/'`;
  const command = ['bash', '-c', rewrite, 'agent', ...agents.scripted.command];
  project.configure({ agents: { scripted: { ...agents.scripted, command } } });
  project.script({ red: honest(1, 'one')['red 1'] });
  const { json } = await project.run();
  expect([json.signal, json.failcount.green_phase_failures]).toEqual(['agent_error', 0]);
  expect(json.reason).toContain('"max_tokens"');
  expect(places(json)).toEqual(['red 1 1', 'green 1 1', 'green 1 1', 'green 1 1']);
});
