import { z } from 'zod';
import { doubtSchema, type Doubt } from './doubts.ts';
import { opinionSchema } from './opinion.ts';

const mutantSchema = z.object({
  path: z.string(),
  /** In the file as the task left it. */
  line: z.number(),
  /** The fault, in words: "`<` became `<=`". */
  description: z.string(),
  /** `inconclusive`: it did not build, crashed, ran out of time or failed only older tests, which shows only that its line was reached. */
  fate: z.enum(['caught', 'survived', 'inconclusive']),
  /** The test that caught it, if the report says. */
  test: z.string().optional(),
});
export type TriedMutant = z.infer<typeof mutantSchema>;

/** What running the tests on the trees before and after a change showed. */
export const treeComparisonSchema = z.object({
  /** Whether the change's own tests fail on the old source. */
  needed: z.boolean(),
  /** A sample of those tests. Empty if they could not be built there, or no report names them. */
  failedBefore: z.array(z.string()),
  /** How many there were, where that is more than the sample. */
  failedBeforeCount: z.number().optional(),
  /** One of them failed an assertion there, as against crashing. */
  asserted: z.boolean(),
  /** Why not, or why the result cannot be trusted. Null when nothing stands in the way of `proven`. */
  obstacle: z.string().nullable(),
  /** There was no report of single tests, so exit codes decided. */
  exitCodesOnly: z.boolean(),
  /** A sample of the tests that failed before any work, still fail, and were not held against it. */
  excused: z.array(z.string()),
  excusedCount: z.number().optional(),
  doubts: z.array(doubtSchema),
});
export type TreeComparison = z.infer<typeof treeComparisonSchema>;

export const mutationSchema = z.object({
  mutants: z.array(mutantSchema),
  /** Why there are none, or fewer than there could be: they are turned off, the time ran out, and so on. */
  note: z.string().nullable(),
});
export type Mutation = z.infer<typeof mutationSchema>;

/** All that a task's proof rests on. */
export const evidenceSchema = treeComparisonSchema.extend({
  /** The proof's reason, in a sentence. */
  reason: z.string(),
  mutation: mutationSchema,
  /** Null when there was no second opinion. */
  opinion: opinionSchema.nullable(),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export function changedBehaviour(trees: TreeComparison | undefined): Doubt[] {
  return trees?.doubts.filter(({ kind }) => kind === 'changed_behaviour') ?? [];
}
