import { z } from 'zod';
import { limits } from '#shared/limits.ts';
import type { Evidence } from '#shared/proof/evidence.ts';
import type { Opinion } from '#shared/proof/opinion.ts';
import { keepStart, listSome } from '#shared/text.ts';
import { replyBlock } from '../director/reply-block.ts';

const text = z
  .string()
  .trim()
  .min(1)
  .transform((it) => keepStart(it, limits.opinionTextChars));
const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);

const answerSchema = z.object({
  criteria: z.array(z.object({ text, met: z.boolean(), test: text.nullable().catch(null) })).min(1),
  findings: z
    .array(z.object({ path: optional(text), line: optional(z.coerce.number().int().positive()), text }))
    .default([]),
});

/** Null when the message holds no usable answer. */
export function readOpinion(message: string): Opinion | null {
  const block = replyBlock(message, ['criteria', 'findings']);
  const answer = 'json' in block ? answerSchema.safeParse(block.json).data : undefined;
  if (!answer) return null;
  // Unmet ones first, so that the limit never hides one.
  const criteria =
    answer.criteria.length > limits.criteria
      ? answer.criteria.toSorted((a, b) => Number(a.met) - Number(b.met))
      : answer.criteria;
  return { criteria: criteria.slice(0, limits.criteria), findings: answer.findings.slice(0, limits.criteria) };
}

/** What `packs/prompts/review.md` is filled with, besides the diff. */
export function reviewView(tasks: string[], evidence: Evidence | undefined): Record<string, unknown> {
  return {
    tasks,
    answer: evidence?.reason,
    failedBefore: listSome(evidence?.failedBefore ?? [], 20, evidence?.failedBeforeCount),
    mutants: evidence?.mutation.mutants.filter(({ fate }) => fate !== 'inconclusive'),
    doubts: evidence?.doubts,
  };
}
