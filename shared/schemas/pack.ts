import { z } from 'zod';

const text = z.string().trim().min(1);

export const gateKinds = ['mechanical', 'derived', 'human'] as const;

const writtenGateSchema = z.strictObject({
  name: text,
  kind: z.enum(gateKinds),
  owner: text,
  procedure: text,
  command: text.optional(),
});

const writtenPhaseSchema = z.strictObject({
  name: text,
  roles: z.array(text).optional(),
  gates: z.array(writtenGateSchema),
});

/** A whole pack, as a file holds it. */
export const writtenPackSchema = z.strictObject({
  closing_artifact: text,
  /** The gates that every task passes, in order. The first judges its tests, and the others its finished work. */
  task_gates: z.array(text).min(2).optional(),
  phases: z.array(writtenPhaseSchema).min(1),
  handoffs: z.array(z.strictObject({ kind: text, target: text })),
});

/** A project's file, which may be a whole pack or only what it adds. */
export const projectPackSchema = writtenPackSchema
  .extend({ phases: z.array(writtenPhaseSchema.partial({ gates: true })) })
  .partial();
export type ProjectPack = z.infer<typeof projectPackSchema>;

const gateSchema = writtenGateSchema.extend({
  /** Set on a project's own gate: the phase that its file names, which need not be one of the mode's. */
  added_in: text.optional(),
});
export type Gate = z.infer<typeof gateSchema>;

/** The pack that a campaign runs under. */
export const packSchema = writtenPackSchema.extend({
  // Also what a ledger means whose pack does not list them.
  task_gates: z.array(text).default(['red', 'green', 'mutants']),
  phases: z.array(writtenPhaseSchema.extend({ gates: z.array(gateSchema) })).min(1),
});
export type Pack = z.infer<typeof packSchema>;

export function gatesOf(pack: Pack): Gate[] {
  return pack.phases.flatMap((phase) => phase.gates);
}

export function findGate(pack: Pack, name: string): Gate | undefined {
  return gatesOf(pack).find((gate) => gate.name === name);
}

export function phaseOfGate(pack: Pack, name: string): string | undefined {
  return pack.phases.find((phase) => phase.gates.some((gate) => gate.name === name))?.name;
}

export function gateCommands(pack: Pack): string[] {
  return gatesOf(pack).flatMap(({ command }) => command ?? []);
}
