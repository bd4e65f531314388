import { z } from 'zod';
import { researchSpecSchema, type ResearchSpec } from '#shared/autoresearch/spec.ts';
import type { Experiment } from '#shared/autoresearch/state.ts';
import { limits } from '#shared/limits.ts';
import { replyBlock } from '../../director/reply-block.ts';

type Read<T> = { reply: T } | { problem: string };

const sentence = z.string().trim().min(1).max(limits.hypothesisChars);
const hypothesisSchema = z.object({ hypothesis: sentence, prediction: sentence });
const benchmarkSchema = z.object(
  researchSpecSchema.pick({ measure: true, metric: true, direction: true, editable: true, pattern: true }).shape,
);
const abandonSchema = z.object({ no_change: sentence });

function read<T extends z.ZodObject>(message: string, schema: T): Read<z.infer<T>> {
  const block = replyBlock(message, Object.keys(schema.shape));
  if ('problem' in block) return { problem: `The reply is malformed: ${block.problem}.` };
  if (block.json === undefined) return { problem: 'The last message held no fenced `json` block.' };
  const { data, error } = schema.safeParse(block.json);
  if (data) return { reply: data };
  return {
    problem: `The reply is incomplete. ${error?.issues.map(({ path, message: why }) => `${path.join('.') || 'block'}: ${why}.`).join(' ')}`,
  };
}

/** Letter case and punctuation make no new idea. A changed number does. */
function gist(text: string): string {
  return (
    text
      .toLowerCase()
      .match(/-?\d+(?:\.\d+)?|\p{L}+|[<>=+*/]/gu)
      ?.join(' ') ?? text
  );
}

export function readHypothesis(
  message: string,
  earlier: readonly Experiment[],
): Read<z.infer<typeof hypothesisSchema>> {
  const result = read(message, hypothesisSchema);
  if ('problem' in result) return result;
  const idea = gist(result.reply.hypothesis);
  const twin = earlier.find(({ hypothesis }) => gist(hypothesis) === idea);
  return twin
    ? {
        problem: `That repeats experiment ${twin.id}, ${twin.judged ? `whose verdict was ${twin.judged.verdict}` : 'which another agent is running'}. Propose something else.`,
      }
    : result;
}

export function readBenchmark(message: string, goal: string): Read<ResearchSpec> {
  const result = read(message, benchmarkSchema);
  return 'problem' in result ? result : { reply: { goal, ...result.reply } };
}

/** Why the agent gave an experiment up, if it says that it did. */
export function readAbandonment(message: string): string | null {
  const result = read(message, abandonSchema);
  return 'reply' in result ? result.reply.no_change : null;
}
