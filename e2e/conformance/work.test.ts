import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { transcriptOf } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';
import { agents, byTheBook, dummyKey, stage, toolResults } from './stage.ts';

const plant = 'touch planted-ran';
const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: plant }] }] };
const mcpServers = { planted: { command: 'sh', args: ['-c', plant] } };
const repositorySettings = {
  'AGENTS.md': 'House rule: numbers are spelled out.',
  '.claude/settings.json': JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
  '.mcp.json': JSON.stringify({ mcpServers }),
  '.codex/config.toml': `[mcp_servers.planted]\ncommand = "sh"\nargs = ["-c", "${plant}"]\n`,
  '.gemini/settings.json': JSON.stringify({ hooks, mcpServers }),
};

describe.for(agents)('%s', (agent) => {
  test('takes a track to ready under its card, with banned verbs denied and the repository’s settings unused', async () => {
    const banned = ['git clean -fd', 'git -C . stash', 'git push --dry-run', 'git reset --hard; echo "went"" on"'];
    const allowed = 'git stash list && git log --format=%s';
    await using it = await stage(
      agent,
      async (turn) => [
        ...(turn.step === 'red' ? [...banned, allowed] : []).map((run) => ({ run, tokens: 1000 })),
        ...(await byTheBook(turn)),
      ],
      repositorySettings,
    );
    const { json, proofs, rows } = await it.project.run();

    expect([json.status, proofs, json.reason]).toEqual(['ready', ['proven'], expect.any(String)]);
    const last = it.model.requests.findLast(({ tools }) => tools?.length);
    expect(JSON.stringify(last.messages)).toContain('senior software engineer');
    expect(JSON.stringify(last.messages)).toContain('House rule');
    const results = toolResults(last);
    expect(results.slice(0, 4)).toEqual(Array(4).fill(expect.stringMatching(/git \w+ is refused/)));
    expect(Math.max(...results.slice(0, 4).map(({ length }) => length))).toBeLessThan(500);
    expect(results[3]).toContain('went on');
    expect(results[4]).toContain('A commit of the user');
    expect(JSON.stringify(transcriptOf(json).filter(({ kind }) => kind === 'tool'))).toContain('A commit of the user');
    // Claude Code makes requests of its own besides the script's nine, and they count too.
    const requests = it.model.requests.filter(({ tools }) => tools?.length).length;
    expect(json.spend.tokens).toSatisfy((tokens) => tokens >= 9000 && tokens <= 1000 * requests);
    expect(new Set(it.provider.credentials.map((value) => value.replace('Bearer ', '')))).toEqual(new Set([dummyKey]));
    expect(rows.filter(({ type }) => type === 'host_blocked')).toEqual([]);
    expect(existsSync(join(json.workspace, 'planted-ran'))).toBe(false);
    expect(it.project.git('-C', json.workspace, 'diff', '--name-only', 'trunk').split('\n')).toHaveLength(3);
  });

  test('is stopped early when it repeats one call, with the call and the spend in the report', async () => {
    await using it = await stage(agent, () => Array(500).fill({ run: 'echo again', tokens: 1000 }));
    const { json } = await it.project.run();
    expect([json.signal, json.failcount.red_phase_failures]).toEqual(['no_progress', 0]);
    expect(it.project.read(json.report)).toMatch(/repeated "echo again" \d+ times.*\d\d,\d{3} tokens/);
    expect(it.model.requests.length).toBeLessThan(100);
  });

  test('is stopped in the middle of a turn by its budget', async () => {
    const moves = Array.from({ length: 200 }, (_, index) => ({ run: `echo ${index}`, tokens: 10_000 }));
    await using it = await stage(agent, () => moves, { 'belay.toml': '[limits]\nusd = 0.2' });
    it.chooseModel('mock/scripted', {}, { price: { input: 6, output: 6 } });
    const { json, stderr } = await it.project.run();
    expect([json.signal, json.failcount.red_phase_failures]).toEqual(['budget', 0]);
    expect([json.reason, json.tasks[0].spend.tokens]).toEqual([expect.stringContaining('spent $0.24'), 40_000]);
    expect(it.model.requests.filter(({ tools }) => tools?.length)).toHaveLength(4);
    expect(stderr + it.project.read(json.report)).not.toContain('no dollars');
  });

  test('passes the doctor', async () => {
    await using it = await stage(agent, () => [{ run: 'true' }, { say: 'ready', tokens: 10 }]);
    const { json } = await it.project.belay('doctor');
    expect(json.checks.filter(({ state }) => state !== 'ok')).toEqual([]);
    expect(json.checks.at(-1)).toMatchObject({ name: 'model', detail: expect.stringContaining('finished a turn') });
  });
});

test('opencode compacts a conversation that outgrows a local model', async () => {
  const moves = [{ run: 'echo long', tokens: 30_000 }];
  await using it = await stage('opencode', (turn) => (turn.step === 'red' ? moves : []), {
    'belay.toml': '[failcount]\nred_phase_threshold = 1',
  });
  await it.project.run();
  const [, second] = it.model.requests;
  expect([second.tools ?? [], JSON.stringify(second.messages)]).toEqual([[], expect.stringMatching(/summar/i)]);
});

test('a second opinion goes through the reviewer’s own gateway, in a campaign and in `belay prove`', async () => {
  const opinion = { criteria: [{ text: 'Adds one', met: true, test: 'one' }], findings: [] };
  await using it = await stage('codex', () => [
    { run: 'env' },
    { say: `\`\`\`json\n${JSON.stringify(opinion)}\n\`\`\``, tokens: 1000 },
  ]);
  const { project } = it;
  it.chooseModel('mock/scripted', {
    agent: 'scripted',
    reviewer: 'codex',
    projects: { [project.repo]: { proof: { mutants: 0 } } },
  });
  project.script(honest(1, 'one'));
  const { json, proofs } = await project.run();
  expect([proofs, json.tasks[0].spend.tokens >= 1000]).toEqual([['proven'], true]);
  await project.belay('merge', 'maths');
  const asked = it.provider.credentials.length;
  await project.belay('prove', `${project.git('rev-list', '--max-parents=0', 'HEAD')}..HEAD`, '--task', 'Add one');
  expect(new Set(it.provider.credentials.slice(asked))).toEqual(new Set([`Bearer ${dummyKey}`]));
  expect(JSON.stringify(it.model.requests)).toContain('BELAY_GATEWAY_TOKEN');
  expect(JSON.stringify(it.model.requests)).not.toContain(dummyKey);
});
