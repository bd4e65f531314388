import type { ToolEvent, TranscriptEvent } from '#shared/schemas/transcript.ts';
import { oneLine } from '#shared/text.ts';

/** Text that arrives in pieces, handed on in whole lines. */
export class Lines {
  #rest = '';

  add(text: string): string[] {
    const lines = (this.#rest + text).split(/\r\n|\n|\r(?!$)/);
    this.#rest = lines.pop() ?? '';
    return lines;
  }

  end(): string[] {
    return this.#rest ? this.add('\n') : [];
  }
}

/** What the agent said and ran in one turn, as lines of text. */
export class TurnText {
  readonly #lines = new Lines();
  readonly #tools = new Map<string, { call: ToolEvent; named: boolean }>();
  /** Whose text the unfinished line is. */
  #source = '';

  add(event: TranscriptEvent): string[] {
    if (event.kind === 'prompt' || event.kind === 'thought') return [];
    const source = event.kind === 'tool' ? event.id : event.kind;
    const before = source === this.#source ? [] : this.end();
    this.#source = source;
    const text = event.kind === 'tool' ? this.#news(event) : event.kind === 'notice' ? `${event.text}\n` : event.text;
    return [...before, ...this.#lines.add(text)];
  }

  end(): string[] {
    return this.#lines.end();
  }

  /** An update repeats all of a call's output so far, and the first may not say what is being run. */
  #news(update: ToolEvent): string {
    const { call: earlier, named = false } = this.#tools.get(update.id) ?? {};
    const call = { ...earlier, ...update };
    const { command, title = 'A tool', status, output = '' } = call;
    const isKnown = named || !!command || output !== '' || status === 'completed' || status === 'failed';
    this.#tools.set(update.id, { call, named: isKnown });
    const name = isKnown && !named ? `${command ? `$ ${command}` : `[${oneLine(title)}]`}\n` : '';
    const failure = status === 'failed' && earlier?.status !== 'failed' ? '\n[failed]\n' : '';
    const shows = !!command || status === 'failed';
    return name + (shows ? added(earlier?.output ?? '', output) : '') + failure;
  }
}

const overlapChars = 200;

/** Long output keeps only its end, so what was seen before is looked for by its last words. */
function added(before: string, now: string): string {
  if (now.startsWith(before)) return now.slice(before.length);
  const seen = before.slice(-overlapChars);
  const at = now.lastIndexOf(seen);
  return at === -1 ? now : now.slice(at + seen.length);
}
