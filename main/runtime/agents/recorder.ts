import type * as acp from '@agentclientprotocol/sdk';
import { redact, unfinishedSecret } from '#main/system/secrets/redact.ts';
import type { Transcript } from '#main/system/store/transcript.ts';
import { limits } from '#shared/limits.ts';
import type { ToolEvent, TranscriptEvent } from '#shared/schemas/transcript.ts';
import { keepEnd, keepStart } from '#shared/text.ts';
import { commandOf } from './permissions.ts';
import { terminalOutput } from './repetition.ts';

const flushMs = 40;

/** Turns an agent's updates into transcript events that are bounded in size and free of secrets. */
export class Recorder {
  readonly #transcript: Transcript;
  readonly #secrets: readonly string[];
  #pending: { kind: 'message' | 'thought'; text: string } | null = null;
  #timer: NodeJS.Timeout | undefined;
  #lastMessage = '';
  #messageEnded = false;
  #terminal = { id: '', text: '' };

  constructor(transcript: Transcript, secrets: readonly string[]) {
    this.#transcript = transcript;
    this.#secrets = secrets;
  }

  /** What the agent said after its last tool call. Its reply is read from this. */
  get lastMessage(): string {
    return this.clean(this.#lastMessage);
  }

  clean(text: string): string {
    return redact(text, this.#spellings);
  }

  note(kind: 'prompt' | 'notice', text: string): void {
    if (kind === 'prompt') this.#lastMessage = '';
    this.#add({ kind, text: this.clean(text) });
  }

  update(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.#messageEnded ||= update.sessionUpdate === 'tool_call';
      this.#add(this.toolEvent(update));
    } else if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      this.#lastMessage = ((this.#messageEnded ? '' : this.#lastMessage) + update.content.text).slice(
        -limits.agentTextChars,
      );
      this.#messageEnded = false;
      this.#stream('message', update.content.text);
    } else if (update.sessionUpdate === 'agent_thought_chunk' && update.content.type === 'text') {
      this.#stream('thought', update.content.text);
    }
  }

  toolEvent(call: acp.ToolCallUpdate): ToolEvent {
    const clean = (text: string): string => keepStart(this.clean(text), limits.transcriptEventChars);
    const content = (call.content ?? []).slice(0, 20);
    const printed = content
      .flatMap((it) => (it.type === 'content' && it.content.type === 'text' ? it.content.text : []))
      .join('\n');
    const output = printed || this.#terminalSoFar(call);
    const diffs = content.flatMap((it) =>
      it.type === 'diff' ? { path: clean(it.path), ...changedPart(it.oldText ?? '', it.newText, clean) } : [],
    );
    const command = commandOf(call.rawInput);
    // Until a file tool has finished, its title is only the tool's name.
    const title = (call.kind === 'read' || call.kind === 'edit' ? call.locations?.[0]?.path : undefined) ?? call.title;
    return {
      kind: 'tool',
      id: call.toolCallId.slice(0, 200),
      ...(title && { title: keepStart(this.clean(title), 300) }),
      ...(call.kind && { tool: call.kind }),
      ...(call.status && { status: call.status }),
      ...(command && { command: clean(command) }),
      ...(output && { output: keepEnd(this.clean(output), limits.transcriptEventChars) }),
      ...(diffs.length > 0 && { diffs }),
    };
  }

  flush(holdBackSecrets = false): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#pending) return;
    const { kind } = this.#pending;
    const text = this.clean(this.#pending.text);
    // A secret can arrive split across chunks, so text that might be the start of one waits for the rest.
    const cut = text.length - (holdBackSecrets ? unfinishedSecret(text, this.#spellings) : 0);
    if (cut > 0) this.#transcript.add({ kind, text: keepStart(text.slice(0, cut), limits.transcriptEventChars * 2) });
    this.#pending = cut < text.length ? { kind, text: text.slice(cut) } : null;
  }

  get #spellings(): string[] {
    return [...this.#transcript.secrets, ...this.#secrets];
  }

  #terminalSoFar(call: acp.ToolCallUpdate): string {
    const more = terminalOutput(call);
    if (!more) return '';
    const earlier = this.#terminal.id === call.toolCallId ? this.#terminal.text : '';
    this.#terminal = { id: call.toolCallId, text: (earlier + more).slice(-2 * limits.transcriptEventChars) };
    return this.#terminal.text;
  }

  #stream(kind: 'message' | 'thought', text: string): void {
    if (this.#transcript.full) return;
    if (this.#pending?.kind !== kind) this.flush();
    this.#pending = { kind, text: (this.#pending?.text ?? '') + text };
    if (this.#pending.text.length > limits.transcriptEventChars) this.flush(true);
    else this.#timer ??= setTimeout(() => this.flush(true), flushMs);
  }

  #add(event: TranscriptEvent): void {
    this.flush();
    this.#transcript.add(event);
  }
}

/** An edit to a long file is cut down to the lines around the change, so that the size limit does not hide it. */
function changedPart(
  before: string,
  after: string,
  clean: (text: string) => string,
): { before: string; after: string } {
  if (Math.max(before.length, after.length) <= limits.transcriptEventChars)
    return { before: clean(before), after: clean(after) };
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && before[start] === after[start]) start++;
  let end = 0;
  while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const from = before.lastIndexOf('\n', Math.max(0, start - 200)) + 1;
  const part = (text: string): string => clean(text.slice(from, text.length - Math.max(0, end - 200)));
  return { before: part(before), after: part(after) };
}
