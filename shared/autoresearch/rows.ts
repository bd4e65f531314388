import { z } from 'zod';
import { opinionSchema } from '../proof/opinion.ts';
import { allocationSchema } from '../schemas/slurm.ts';
import { researchSpecSchema } from './spec.ts';

export const experimentVerdictSchema = z.enum(['keep', 'discard', 'crash', 'refused']);
export type ExperimentVerdict = z.infer<typeof experimentVerdictSchema>;

/** What a receipt of the `measure` gate adds. In the last comparisons, the best code is the candidate. */
export const measurementSchema = z.object({
  /** A `trial` shows only that the holdout runs, and its score counts for nothing. */
  purpose: z.enum(['noise', 'screening', 'pair', 'final', 'holdout', 'trial']),
  side: z.enum(['candidate', 'incumbent']),
  seed: z.number(),
  /** Null when the run gave no score. */
  value: z.number().nullable(),
  unit: z.string().optional(),
  /** How long the command ran, by Belay's own clock. */
  took_ms: z.number().optional(),
  /** The tree that the score counts for, where Belay measured another that differs from it only outside `editable`. */
  stands_for: z.string().optional(),
  slurm: allocationSchema.optional(),
});

/** What a night's experiments can hope to show. */
export const outlookSchema = z.object({
  level: z.number(),
  deviation: z.number(),
  /** Null under the greedy rule, which does not learn the noise. */
  smallestGain: z.number().nullable(),
  /** How many experiments the hours allow. */
  fit: z.number(),
});
export type Outlook = z.infer<typeof outlookSchema>;

/** Best against baseline. The gain and its 95% interval are in the metric's unit, and positive when the best is better. */
export const comparisonSchema = z.object({
  baseline: z.number(),
  best: z.number(),
  gain: z.number(),
  low: z.number(),
  high: z.number(),
  pairs: z.number(),
});
export type Comparison = z.infer<typeof comparisonSchema>;

export const researchFacts = { measurement: measurementSchema, outlook: outlookSchema, comparison: comparisonSchema };

export const researchRows = {
  /** There is no benchmark yet. `known` are those that the project has for other goals. */
  research_goal_set: z.object({ goal: z.string(), known: z.array(researchSpecSchema) }),
  research_set: z.object({ spec: researchSpecSchema }),
  /** The drafted benchmark works, and the gain is counted from this tree. */
  benchmark_accepted: z.object({ tree: z.string() }),
  /** Only where there are several lanes, each of which needs a number of its own. */
  experiment_taken: z.object({ experiment: z.string() }),
  hypothesis_set: z.object({ experiment: z.string(), hypothesis: z.string(), prediction: z.string() }),
  sent_back: z.object({
    experiment: z.string(),
    step: z.enum(['benchmark', 'hypothesize', 'experiment']),
    reason: z.string(),
    output: z.string(),
    /** A turn that the clock cut short uses up no round. */
    counted: z.boolean(),
  }),
  experiment_judged: z.object({
    experiment: z.string(),
    verdict: experimentVerdictSchema,
    value: z.number().nullable(),
    reason: z.string(),
    tree: z.string(),
    /** A keep that was measured again beside the incumbent. */
    confirmed: z.boolean(),
    /** The incumbent after this verdict, as far as it is known. */
    incumbent: z.object({ level: z.number(), deviation: z.number() }),
  }),
  /** The second opinion on a keep. Null when no usable one was to be had. */
  experiment_reviewed: z.object({ experiment: z.string(), opinion: opinionSchema.nullable() }),
};
