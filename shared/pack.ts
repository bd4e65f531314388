import { z } from 'zod';

const text = z.string().trim().min(1);

const gateSchema = z.strictObject({
  name: text,
  kind: z.enum(['mechanical', 'derived', 'human']),
  owner: text,
  procedure: text,
  command: text.optional(),
});
export type Gate = z.infer<typeof gateSchema>;

const phaseSchema = z.strictObject({ name: text, roles: z.array(text).optional(), gates: z.array(gateSchema) });

export const packSchema = z.strictObject({
  closing_artifact: text,
  phases: z.array(phaseSchema).min(1),
  handoffs: z.array(z.strictObject({ kind: text, target: text })),
});
export type Pack = z.infer<typeof packSchema>;

export function findGate(pack: Pack, name: string): Gate | undefined {
  return pack.phases.flatMap((phase) => phase.gates).find((gate) => gate.name === name);
}

export function phaseOfGate(pack: Pack, name: string): string | undefined {
  return pack.phases.find((phase) => phase.gates.some((gate) => gate.name === name))?.name;
}
