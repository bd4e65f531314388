import { z } from 'zod';
import { byRepo, takes } from './method.ts';

export interface AgentListing {
  name: string;
  /** Where its program comes from. Null until it is installed. */
  source: 'bundled' | 'installed' | 'path' | 'config' | null;
  /** The npm package and version that Belay can install for it. */
  adapter: string | null;
  signed_in: boolean;
}

export interface AgentSetup {
  agent: string;
  agents: AgentListing[];
  model: string | null;
  payer: string | null;
  /** The user's own server, if they have saved one, and the model of its that is in use. */
  server: { baseUrl: string; model: string | null } | null;
  /** Why the agent cannot run yet. */
  problem: string | null;
  /** Says so when the project's limit in dollars cannot stop this agent, or why the chosen model is refused. */
  warning: string | null;
}

const baseUrl = z.url({ protocol: /^https?$/, error: 'expected an address such as http://127.0.0.1:11434/v1' });

export const modelMethods = {
  current: takes(byRepo).gives<AgentSetup>(),
  agents: takes(z.object({})).gives<AgentListing[]>(),
  /** Installs the pinned adapter with the user's npm, unless it is there already. */
  install: takes(z.object({ agent: z.string() })).gives<void>(),
  chooseAgent: takes(z.object({ agent: z.string() })).gives<void>(),
  chooseModel: takes(
    z.object({
      model: z
        .string()
        .trim()
        .regex(/^[^/\s]+\/\S+$/, 'expected provider/name'),
      baseUrl: baseUrl.optional(),
      agent: z.string().optional(),
    }),
  ).gives<void>(),
  /** The models that OpenCode offers for a hosted provider, its default first. */
  hosted: takes(z.object({ provider: z.string().regex(/^\w+$/), on: z.enum(['key', 'chatgpt']).optional() })).gives<
    string[]
  >(),
  /** The models that an OpenAI-compatible server offers. */
  served: takes(z.object({ baseUrl })).gives<string[]>(),
  /** Resolves when the user has finished in their browser. A `sign_in` event carries the address to open. */
  signIn: takes(z.object({ provider: z.enum(['openai']) })).gives<void>(),
};
