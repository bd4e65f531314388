import type * as acp from '@agentclientprotocol/sdk';
import type { ProviderFailure } from '../gateway/failure.ts';
import type { GatewayEvent } from '../gateway/gateway.ts';

const mostMalformed = 5;
const mostOverflows = 3;
const mostAnswersWithoutTool = 12;

/** OpenCode reports a call that it could not parse as a successful one, of a tool that only holds the error. */
function isMalformed({ status, rawInput, content }: acp.ToolCallUpdate): boolean {
  const { tool, error } = (rawInput ?? {}) as { tool?: unknown; error?: unknown };
  if (typeof tool === 'string' && typeof error === 'string') return true;
  const start = JSON.stringify(content ?? '').slice(0, 300);
  return status === 'failed'
    ? /tool was called with invalid arguments|InputValidationError/.test(start)
    : start.includes('"The arguments provided to the tool are invalid');
}

/** Spots a model that its agent would ask for ever: one whose tool calls are broken, or whose context is too small. */
export class ModelWatch {
  /** The turn's tool calls that worked. */
  toolsUsed = 0;
  readonly #open = new Set<string>();
  // Each of these counts from the last tool call that was well formed.
  #malformed = 0;
  #overflows = 0;
  #answers = 0;

  see(update: acp.SessionUpdate): ProviderFailure | null {
    if (update.sessionUpdate !== 'tool_call' && update.sessionUpdate !== 'tool_call_update') return null;
    if (update.status !== 'completed' && update.status !== 'failed') {
      if (update.sessionUpdate === 'tool_call') this.#open.add(update.toolCallId);
      return null;
    }
    this.#open.delete(update.toolCallId);
    if (isMalformed(update)) {
      const message = `The model made ${mostMalformed} tool calls in a row that could not be read.`;
      return ++this.#malformed >= mostMalformed ? { kind: 'malformed', message } : null;
    }
    this.#malformed = this.#overflows = this.#answers = 0;
    if (update.status === 'completed') this.toolsUsed++;
    return null;
  }

  hear(event: GatewayEvent): ProviderFailure | null {
    if (event.kind === 'failed' && event.failure.kind === 'malformed')
      return ++this.#malformed >= mostMalformed ? event.failure : null;
    // While a call is open, the requests are a subagent's, whose own calls are not reported.
    if (this.#open.size > 0) return null;
    // An agent answers a full context by summarising, which cannot help if its fixed instructions are what fills it.
    if (event.kind === 'failed' && event.failure.kind === 'context')
      return ++this.#overflows >= mostOverflows ? event.failure : null;
    if (event.kind !== 'answered' || ++this.#answers < mostAnswersWithoutTool) return null;
    const message = `The agent asked the model ${mostAnswersWithoutTool} times in a row and used no tool, as it does when even a summary of its conversation does not fit.`;
    return { kind: 'context', message };
  }
}
