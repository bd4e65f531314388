import { z } from 'zod';
import { parseJson } from '#shared/text.ts';
import { tapPrefix } from './connection.ts';
import { providerFailure } from './failure.ts';
import type { AgentEvent, Sign } from './profile.ts';

/**
 * Over ACP, OpenCode retries in silence, drops an error's status, and counts only a turn's last request. Its own event
 * stream has all three, on a port inside the sandbox. This shell script copies those events to stderr.
 */
export const openCodeTap = String.raw`
(
  login=$(printf 'opencode:%s' "$OPENCODE_SERVER_PASSWORD" | base64)
  # Its port opens a moment before it can answer, and a request sent in that moment is lost.
  while sleep 0.2 && [ $SECONDS -lt 90 ]; do
    exec 3<>/dev/tcp/127.0.0.1/4096 &&
      printf 'GET /global/event HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Basic %s\r\n\r\n' "$login" >&3 &&
      read -r -t 1 <&3 && break
  done
  grep --line-buffered -aE '^data: .*"type":"(step-finish|session\.status|session\.error)"' <&3 |
    while IFS= read -r line; do printf '\n${tapPrefix}%s\n' "${'$'}{line#data: }" >&4; done
) </dev/null 4>&2 >/dev/null 2>&1 &`;

const event = <T extends string, P extends z.ZodRawShape>(
  type: T,
  properties: P,
): z.ZodObject<{ type: z.ZodLiteral<T>; properties: z.ZodObject<P> }> =>
  z.object({ type: z.literal(type), properties: z.object(properties) });

const count = z.number().nonnegative();
const tokensSchema = z.object({
  input: count,
  output: count,
  reasoning: count,
  cache: z.object({ read: count, write: count }),
});

const eventSchema = z.object({
  payload: z.discriminatedUnion('type', [
    event('message.part.updated', {
      part: z.object({ type: z.literal('step-finish'), cost: count, tokens: tokensSchema }),
    }),
    event('session.status', {
      status: z.union([
        z.object({ type: z.enum(['busy', 'idle']) }),
        z.object({ type: z.literal('retry'), message: z.string(), next: z.number() }),
      ]),
    }),
    event('session.error', { error: z.object({ data: z.object({ message: z.string(), statusCode: z.number() }) }) }),
  ]),
});

// OpenCode's own pauses between tries are shorter. A longer one is the provider's Retry-After.
const longestBackoffMs = 30_000;

export function readOpenCodeSign(heard: AgentEvent): Sign | null {
  const payload = heard.from === 'tap' ? eventSchema.safeParse(parseJson(heard.json)).data?.payload : undefined;
  if (!payload) return null;
  if (payload.type === 'message.part.updated') {
    const { cost, tokens } = payload.properties.part;
    const { input, output, reasoning, cache } = tokens;
    return { kind: 'spent', usd: cost, tokens: input + output + reasoning + cache.read + cache.write };
  }
  if (payload.type === 'session.error') {
    const { message, statusCode } = payload.properties.error.data;
    return { kind: 'cause', failure: providerFailure(message, statusCode) };
  }
  const { status } = payload.properties;
  if (status.type !== 'retry') return { kind: status.type };
  const { kind, message } = providerFailure(status.message);
  const guess = status.next - Date.now() > longestBackoffMs ? 'rate_limit' : 'outage';
  return { kind: 'retrying', failure: { kind: kind === 'provider' ? guess : kind, message, retryAt: status.next } };
}
