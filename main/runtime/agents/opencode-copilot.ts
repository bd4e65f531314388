import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { isFile } from '#main/system/files/folders.ts';
import { limits } from '#shared/limits.ts';
import { openCodeProfileWith } from './opencode.ts';
import type { AgentProfile } from './profile.ts';
import type { ModelAccess } from './providers.ts';
import type { Role } from './role.ts';

/**
 * OpenCode starts all the calls of one answer at once, and takes one denial for a denial of all that are waiting. This
 * plugin starts each call when the one before it has ended, so that each is asked about alone, on the files as they then are.
 */
const oneCallAtATime = `
export const OneCallAtATime = async () => {
  const queues = new Map();
  const running = new Map();
  const finish = (callID) => {
    running.get(callID)?.done();
    running.delete(callID);
  };
  return {
    'tool.execute.before': async ({ sessionID, callID }) => {
      const earlier = queues.get(sessionID);
      const ended = new Promise((done) => running.set(callID, { sessionID, done }));
      queues.set(sessionID, Promise.all([earlier, ended]));
      await earlier;
      if (!running.has(callID)) throw new Error('The turn was cancelled.');
    },
    event: async ({ event: { type, properties } }) => {
      const { part, sessionID } = properties ?? {};
      if (part?.type === 'tool' && ['completed', 'error'].includes(part.state.status)) finish(part.callID);
      if (type === 'session.idle') for (const [callID, call] of running) if (call.sessionID === sessionID) finish(callID);
    },
  };
};
`;

// Not the options or headers, where a key may be.
const modelSchema = z.object({ id: z.string(), name: z.string(), limit: z.record(z.string(), z.number()) }).partial();
const ownSchema = z.object({
  provider: z.record(z.string(), z.object({ models: z.record(z.string(), modelSchema).optional() })),
});

function ownFile(name: string): string {
  const path = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode', name);
  return isFile(path) ? readFileSync(path, 'utf8') : '';
}

/** The parts of the user's own OpenCode settings that can hold no secret and run nothing: their instructions and their models. */
function ownFiles(provider: string): Record<string, string> {
  const lists = ['opencode.json', 'opencode.jsonc'].map(
    (name) => ownSchema.safeParse(parse(ownFile(name))).data?.provider[provider]?.models,
  );
  const models: unknown = Object.assign({}, ...lists);
  const instructions = ownFile('AGENTS.md').slice(0, limits.hintChars);
  return {
    'opencode.json': JSON.stringify({ provider: { [provider]: { models } } }),
    ...(instructions && { 'AGENTS.md': instructions }),
  };
}

export function openCodeCopilotProfile(access: ModelAccess, role: Role): AgentProfile {
  const looking = Object.fromEntries(['glob', 'grep', 'list', 'todowrite'].map((tool) => [tool, 'allow']));
  const read = { '*': 'allow', '*.env': 'ask', '*.env.*': 'ask' };
  return openCodeProfileWith(access, role, {
    flags: [],
    settings: { experimental: { continue_loop_on_deny: true } },
    // A subagent's request would never reach the user.
    permission: { '*': 'ask', ...looking, read, task: 'deny', question: 'deny' },
    files: { ...ownFiles(access.provider.name), 'plugins/one-call-at-a-time.js': oneCallAtATime },
  });
}
