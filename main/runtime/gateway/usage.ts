import { z } from 'zod';
import type { Usage } from './price.ts';
import type { ModelApi } from './routes.ts';

const count = z.number().nonnegative().optional().catch(undefined);
const cached = z.object({ cached_tokens: count }).nullish();

type Reported = Partial<Usage>;

/** For the APIs that count cached tokens as part of the input. */
function split(all: number | undefined, cacheRead: number | undefined, output: number | undefined): Reported {
  return { input: all && Math.max(0, all - (cacheRead ?? 0)), cacheRead, output };
}

const messages = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
  })
  .transform((it): Reported => ({
    input: it.input_tokens,
    output: it.output_tokens,
    cacheRead: it.cache_read_input_tokens,
    cacheWrite: it.cache_creation_input_tokens,
  }));

const chat = z
  .object({ prompt_tokens: count, completion_tokens: count, prompt_tokens_details: cached })
  .transform((it) => split(it.prompt_tokens, it.prompt_tokens_details?.cached_tokens, it.completion_tokens));

const responses = z
  .object({ input_tokens: count, output_tokens: count, input_tokens_details: cached })
  .transform((it) => split(it.input_tokens, it.input_tokens_details?.cached_tokens, it.output_tokens));

const gemini = z
  .object({
    promptTokenCount: count,
    candidatesTokenCount: count,
    thoughtsTokenCount: count,
    cachedContentTokenCount: count,
  })
  .transform((it) =>
    split(
      it.promptTokenCount,
      it.cachedContentTokenCount,
      (it.candidatesTokenCount ?? 0) + (it.thoughtsTokenCount ?? 0),
    ),
  );

const schemas: Record<ModelApi, z.ZodType<Reported>> = { messages, chat, responses, gemini, codeAssist: gemini };

type Holder = { usage?: unknown; usageMetadata?: unknown; message?: Holder; response?: Holder } | null | undefined;

/** The running totals in one event of a stream, or in a whole answer. Null if it has none. */
export function usageIn(api: ModelApi, event: unknown): Reported | null {
  const top = event as Holder;
  const holder = top?.response ?? top?.message ?? top;
  const figures = holder?.usage ?? holder?.usageMetadata;
  return figures ? (schemas[api].safeParse(figures).data ?? null) : null;
}

const outputFields = new Set(
  'text delta content thinking partial_json arguments args reasoning reasoning_content'.split(' '),
);

/** How much the model wrote in one event, in characters. */
export function outputCharsIn(value: unknown, isOutput = false, depth = 0): number {
  if (typeof value === 'string') return isOutput ? value.length : 0;
  if (typeof value !== 'object' || !value || depth > 8) return 0;
  let sum = 0;
  for (const [key, inner] of Object.entries(value))
    sum += key === 'args' ? JSON.stringify(inner).length : outputCharsIn(inner, outputFields.has(key), depth + 1);
  return sum;
}
