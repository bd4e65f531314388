import type * as acp from '@agentclientprotocol/sdk';
import { createHash } from 'node:crypto';
import { keepStart } from '#shared/text.ts';
import { commandOf } from './permissions.ts';

const longestCycle = 3;
const roundsWithOneResult = 10;
// This limit is higher, since polling a slow job repeats a call legitimately, with results that differ only slightly.
const roundsWithAnyResult = 30;
const mostOpenCalls = 1000;

interface Call {
  label: string;
  input: string;
  result: string;
}

const digest = (...parts: unknown[]): string => createHash('sha1').update(JSON.stringify(parts)).digest('hex');

/** One turn's tool calls: which are still open, and whether the finished ones have begun to go round in a circle. */
export class ToolCalls {
  readonly #open = new Map<string, Call>();
  readonly #finished: Call[] = [];

  get waitingOn(): string | undefined {
    return [...this.#open.values()].at(-1)?.label;
  }

  /** Describes the repetition, if this update completes one. */
  add(update: acp.ToolCallUpdate): string | null {
    const { toolCallId: id, status, rawInput, title, content, rawOutput, locations, _meta } = update;
    const ended = status === 'completed' || status === 'failed';
    const call = this.#open.get(id) ?? { label: '', input: '', result: '' };
    // An agent that sends no input describes the call by its title and first content, such as an edit's diff.
    if (rawInput || !call.input) call.input = digest(title, rawInput ?? [locations, ended ? null : content]);
    const label = commandOf(rawInput) ?? (ended && call.label ? null : title);
    if (label) call.label = keepStart(label, 300);
    call.result = digest(call.result, content, rawOutput, terminalOutput({ _meta }));
    if (!ended) {
      if (this.#open.size < mostOpenCalls) this.#open.set(id, call);
      return null;
    }
    this.#open.delete(id);
    if (this.#finished.push(call) > longestCycle * roundsWithAnyResult) this.#finished.shift();
    return (
      this.#cycle(roundsWithOneResult, ({ input, result }) => input + result) ??
      this.#cycle(roundsWithAnyResult, ({ input }) => input)
    );
  }

  #cycle(rounds: number, keyOf: (call: Call) => string): string | null {
    for (let length = 1; length <= longestCycle && length * rounds <= this.#finished.length; length++) {
      const calls = this.#finished.slice(-length * rounds);
      const keys = calls.map(keyOf);
      if (!keys.every((key, index) => key === keys[index % length])) continue;
      const labels = calls.slice(0, length).map(({ label }) => `"${label}"`);
      return `The agent repeated ${labels.join(', then ')} ${rounds} times in a row.`;
    }
    return null;
  }
}

/** Codex sends a command's output here, piece by piece, and not as the call's content. */
export function terminalOutput({ _meta: meta }: Pick<acp.ToolCallUpdate, '_meta'>): string {
  const data = (meta?.terminal_output_delta as { data?: unknown } | undefined)?.data;
  return typeof data === 'string' ? data : '';
}
