import { z } from 'zod';

export const agentSchema = z.object({
  name: z.string(),
  model: z.string().nullable(),
  payer: z.string(),
  /** Whether what it spends is known in dollars. Absent when that cannot be known beforehand. */
  dollars: z.boolean().optional(),
  /** On a fallback: the agent that the user chose. */
  instead_of: z.string().optional(),
});
export type AgentRecord = z.infer<typeof agentSchema>;

export const agentRows = {
  agent_switched: z.object({ agent: agentSchema, reason: z.string() }),
  /** Time for which the runner stood still, and which the rows' timestamps therefore overstate. */
  slept: z.object({ ms: z.number() }),
};
