import { z } from 'zod';
import { limits } from '../limits.ts';

const text = z.string().trim().min(1);
const count = z.number().int().positive();

function hasOneGroup(pattern: string): boolean {
  try {
    return new RegExp(`${pattern}|`).exec('')?.length === 2;
  } catch {
    return false;
  }
}

/** One `[research.<name>]` table. */
export const researchSpecSchema = z.strictObject({
  goal: text.max(limits.specCharsInPrompt),
  measure: text,
  metric: text.max(100),
  direction: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['lower', 'higher'])),
  editable: z.array(text).min(1),
  pattern: text.refine(hasOneGroup, 'expected a regular expression with exactly one group').optional(),
  experiments: count.max(limits.experiments).optional(),
  plateau: count.optional(),
  repeats: count.max(limits.repeats).optional(),
  holdout: text.optional(),
});
export type ResearchSpec = z.infer<typeof researchSpecSchema>;
