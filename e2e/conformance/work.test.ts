import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { transcriptOf } from '../support/project.ts';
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
    // The sandbox would let all of these run, so only the agent's own rules can be what stops them.
    const banned = ['git clean -n', 'git -C . stash list', 'git push --dry-run', 'ls && git stash list'];
    const allowed = 'git log --format=%s';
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
    const denial = /prevents you from using|has been denied|denied by policy|Belay makes the commits/;
    expect(results.slice(0, 4)).toEqual(Array(4).fill(expect.stringMatching(denial)));
    expect(results[4]).toContain('A commit of the user');
    expect(JSON.stringify(transcriptOf(json).filter(({ kind }) => kind === 'tool'))).toContain('A commit of the user');
    expect(json.spend.tokens).toBe(9000);
    expect(new Set(it.provider.credentials.map((value) => value.replace('Bearer ', '')))).toEqual(new Set([dummyKey]));
    expect(rows.filter(({ type }) => type === 'host_blocked')).toEqual([]);
    expect(existsSync(join(json.workspace, 'planted-ran'))).toBe(false);
    expect(it.project.git('-C', json.workspace, 'diff', '--name-only', 'trunk').split('\n')).toHaveLength(3);
  });

  test('is stopped early when it repeats one call, with the call and the spend in the report', async () => {
    await using it = await stage(agent, () => Array(500).fill({ run: 'echo again', tokens: 1000 }));
    const { json } = await it.project.run();
    expect([json.signal, json.failcount.red_phase_failures]).toEqual(['no_progress', 0]);
    expect(it.project.read(json.report)).toMatch(/repeated "echo again" \d+ times.*\d,000 tokens/);
    expect(it.model.requests.length).toBeLessThan(100);
  });

  test('is stopped in the middle of a turn by its budget', async () => {
    const priced = { opencode: 'anthropic/claude-sonnet-4-5', claude: 'anthropic/claude-sonnet-4-5' }[agent];
    const moves = Array.from({ length: 200 }, (_, index) => ({ run: `sleep 0.2; echo ${index}`, tokens: 20_000 }));
    await using it = await stage(agent, () => moves, {
      'belay.toml': `[limits]\nusd = 0.2\n${priced ? '' : 'tokens = 70_000'}`,
    });
    if (priced) it.chooseModel(priced);
    const { json, stderr } = await it.project.run();
    expect([json.signal, json.failcount.red_phase_failures]).toEqual(['budget', 0]);
    expect(json.reason).toMatch(priced ? /spent \$0\.[23]/ : /used (80|100),000 tokens/);
    expect([
      stderr.includes('reports no dollars'),
      it.project.read(json.report).includes('reported no dollars'),
    ]).toEqual([!priced, !priced]);
  });

  test('passes the doctor', async () => {
    await using it = await stage(agent, () => [{ say: 'ready', tokens: 10 }]);
    const { json } = await it.project.belay('doctor');
    expect(json.checks.filter(({ state }) => state !== 'ok')).toEqual([]);
    expect(json.checks.at(-1)).toMatchObject({ name: 'model', detail: expect.stringContaining('finished a turn') });
  });
});
