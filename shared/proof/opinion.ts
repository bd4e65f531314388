import { z } from 'zod';
import type { Doubt } from './doubts.ts';

/** A model's word on whether a change is what was asked for. */
export const opinionSchema = z.object({
  criteria: z.array(z.object({ text: z.string(), met: z.boolean(), test: z.string().nullable() })),
  findings: z.array(z.object({ path: z.string().optional(), line: z.number().optional(), text: z.string() })),
});
export type Opinion = z.infer<typeof opinionSchema>;

export function unmetCriteria(opinion: Opinion | null | undefined): Opinion['criteria'] {
  return opinion?.criteria.filter(({ met }) => !met) ?? [];
}

export function doubtsOf(opinion: Opinion | null | undefined): Doubt[] {
  return [
    ...unmetCriteria(opinion).map(({ text }): Doubt => ({ kind: 'unmet_criterion', text })),
    ...(opinion?.findings ?? []).map((finding): Doubt => ({ kind: 'finding', ...finding })),
  ];
}
