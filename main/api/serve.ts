import type { z } from 'zod';
import type { Transport } from '#shared/api/client.ts';
import { contract, type Area, type Handlers } from '#shared/api/contract.ts';
import { BelayError, toProblem } from '#shared/errors.ts';
import { describeInput, plainIssues } from '#shared/wording/validation.ts';
import { forDoor } from './door.ts';
import type { Host } from './host.ts';

// Loaded on first use, so that a quick command does not pay for the others.
const areas: { [A in Area]: (host: Host) => Promise<{ handlers?: Handlers<A, Host> }> } = {
  campaigns: () => import('./campaigns.ts'),
  projects: () => import('./projects.ts'),
  forge: () => import('./forge.ts'),
  ledgers: () => import('./ledgers.ts'),
  models: () => import('./models.ts'),
  night: () => import('./night.ts'),
  copilot: () => import('./copilot.ts'),
  desktop: async (host) => ({ handlers: host.desktop }),
  memory: () => import('./memory.ts'),
  research: () => import('./research.ts'),
  review: () => import('./review.ts'),
  terminal: async (host) => (host.terminal ? import('./terminal.ts') : {}),
  workspaces: () => import('./workspaces.ts'),
};

/** Parses every call against the contract, hands it to its handler, and turns a failure into a value. */
export function serveApi(host: Host): Transport {
  return async (area, method, input) => {
    try {
      const methods: Record<string, { input: z.ZodType }> = Object.hasOwn(contract, area) ? contract[area as Area] : {};
      const schema = Object.hasOwn(methods, method) ? methods[method]?.input : undefined;
      if (!schema) throw new BelayError('usage', `There is no call ${area}.${method}.`);
      const parsed = parseInput(schema, input);
      const { handlers } = await areas[area as Area](host);
      const needs = area === 'terminal' ? 'the command line' : 'the desktop app';
      if (!handlers) throw new BelayError('usage', `${area}.${method} needs ${needs}.`);
      const handler = (handlers as Record<string, (input: unknown, host: Host) => unknown>)[method];
      return { value: await handler?.(parsed, host) };
    } catch (error) {
      const problem = toProblem(error);
      if (problem.code === 'bug') console.error(error);
      return { problem: { code: problem.code, ...forDoor(host, problem) } };
    }
  };
}

function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input, { error: plainIssues });
  if (result.success) return result.data;
  throw new BelayError('usage', [...new Set(result.error.issues.map(describeInput))].join('\n'));
}
