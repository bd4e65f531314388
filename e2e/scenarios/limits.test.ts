import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { limits } from '#shared/limits.ts';
import { Project } from '../support/project.ts';
import { honest, planOf, planPath } from '../support/starter-files.ts';

const run = ['run', 'maths'];
const tasks = (count: number) => planOf(...Array.from({ length: count }, (_, index) => `Add thing ${index}`));
const padded = (text: string, bytes: number) => text.padEnd(bytes, '\n');

const inputs: Record<string, [Record<string, string>, string[], RegExp]> = {
  'a plan': [
    { [planPath]: padded(tasks(1), limits.planBytes + 1) },
    run,
    /plan\.md is larger than the limit of 1024 KB/,
  ],
  'a task count': [{ [planPath]: tasks(limits.planTasks + 1) }, run, /1001 tasks, and the limit is 1000/],
  'a spec': [{ [join(dirname(planPath), 'spec.md')]: padded('', limits.specBytes + 1) }, run, /spec\.md is larger/],
  'a settings file': [{ 'belay.toml': padded('', limits.settingsBytes + 1) }, run, /belay\.toml is larger/],
  'a hint': [{}, [...run, '--hint', 'x'.repeat(limits.hintChars + 1)], /hint.*20,?000 characters/],
  'a goal': [{}, ['run', '--goal', 'x'.repeat(limits.specCharsInPrompt + 1)], /goal.*40,?000 characters/],
};

test.for(Object.keys(inputs))('%s just past its limit is refused before any work, naming the limit', async (name) => {
  const [files, args, message] = inputs[name];
  await using project = new Project(files);
  const { exitCode, json } = await project.belay(...args);
  expect([exitCode, json.error.message]).toEqual([2, expect.stringMatching(message)]);
  expect(existsSync(`${project.repo}.belay`)).toBe(false);
});

test('a plan at both of its limits is read', async () => {
  await using project = new Project({ [planPath]: padded(tasks(limits.planTasks), limits.planBytes) });
  expect((await project.belay('tracks')).json[0].tasks).toHaveLength(limits.planTasks);
});

const whenRed = (command: string) => ({
  'package.json': null,
  'belay.toml': `test = '''[ -e test/one.test.js -a ! -e src/one.js ] || exit 0; ${command}; exit 1'''`,
});

test('a test report that is too large gives up, and is no verdict', { tags: 'slow' }, async () => {
  await using project = new Project(whenRed('truncate --size=1T "$BELAY_REPORT"'));
  project.script(honest(1, 'one'));
  const { exitCode, json, rows } = await project.run();
  expect([exitCode, json.signal, json.reason]).toEqual([
    3,
    'environment',
    expect.stringMatching(/over the limit of 32 MB/),
  ]);
  expect(rows.filter(({ type }) => type === 'receipt').map(({ gate }) => gate)).toEqual(['baseline']);
});

test('a gate’s log stops at its limit, says so, and keeps the end of the output', { tags: 'slow' }, async () => {
  await using project = new Project(whenRed(`yes 'a line' | head -c ${5 * limits.commandLogBytes}; echo The end`));
  project.script(honest(1, 'one'));
  const { json, rows, proofs } = await project.run();
  const log = join(dirname(json.ledger), 'output', rows.find(({ gate }) => gate === 'red').output);
  expect(proofs).toEqual(['proven']);
  expect(statSync(log).size).toBeLessThan(limits.commandLogBytes * 1.05);
  expect(project.read(log).slice(limits.commandLogBytes)).toMatch(/capped at 8 MB.*The end/s);
});

test(
  'an agent whose message never ends is cut off at the limit, and that is no failed task',
  { tags: 'slow' },
  async () => {
    await using project = new Project(whenRed('true'));
    const endless = join(project.folder, 'script', 'endless.sh');
    project.write({ [endless]: `read -r; printf '{"jsonrpc":"'; tr '\\0' x </dev/zero` });
    project.configure({ agents: { scripted: { command: ['bash', endless], read: [dirname(endless)] } } });
    const { exitCode, json } = await project.run();
    expect([exitCode, json.signal, json.failcount.red_phase_failures]).toEqual([3, 'agent_error', 0]);
    expect(json.reason).toMatch(/message over the (size )?limit/);
  },
);
