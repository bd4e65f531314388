import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Copilot } from '#main/services/copilot/copilot.ts';
import { agents, stage } from './stage.ts';

afterEach(() => void vi.unstubAllEnvs());

// Codex runs a command in a read-only sandbox of its own, unless the model asks for more.
const escalated = (cmd) => ({
  tool: { name: 'exec_command', input: { cmd, sandbox_permissions: 'require_escalated', justification: 'To write' } },
});
const codexMoves = [{ run: 'touch refused.txt' }, escalated('touch allowed.txt'), escalated('touch refused.txt')];

// Copilot runs its agent outside the sandbox, where only a network namespace keeps it from calling home.
test.runIf(process.platform === 'linux').for(agents)(
  '%s, as copilot, changes nothing without asking',
  async (agent) => {
    const moves =
      agent === 'codex' ? codexMoves : [{ write: 'allowed.txt', content: 'yes' }, { run: 'touch refused.txt' }];
    await using it = await stage(agent, () => moves);
    for (const [name, value] of Object.entries({ ...it.project.env, npm_config_offline: 'true' }))
      vi.stubEnv(name, value);
    const asked = new Set<string>();
    const copilot = new Copilot(it.project.repo, {
      storedKeys: () => ({}),
      emit({ conversation }) {
        for (const { id, tool } of conversation?.requests ?? []) {
          asked.add(id);
          queueMicrotask(() => copilot.answer(conversation.id, id, !JSON.stringify(tool).includes('refused')));
        }
      },
    });
    await copilot
      .send(copilot.create({ about: null, context: '' }).id, 'Write two files.')
      .finally(() => copilot.close());
    expect(copilot.list()[0].problem).toBeNull();
    const exists = (name) => existsSync(join(it.project.repo, name));
    expect([asked.size, exists('allowed.txt'), exists('refused.txt')]).toEqual([2, true, false]);
  },
);
