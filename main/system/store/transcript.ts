import type { TranscriptPage } from '#shared/api/campaigns.ts';
import { limits } from '#shared/limits.ts';
import type { TranscriptEvent } from '#shared/schemas/transcript.ts';
import { CappedLog } from '../files/capped-log.ts';
import { readFrom } from '../files/read-from.ts';

// The leading newline keeps an event whole after one that a crash tore.
const lineOf = (event: TranscriptEvent): string => `${event.kind === 'prompt' ? '\n' : ''}${JSON.stringify(event)}\n`;

export class Transcript extends CappedLog {
  /** The spellings of the project's secrets, for whoever writes here to redact. */
  secrets: readonly string[] = [];
  readonly #onAdded: () => void;

  constructor(path: string, onAdded: () => void = () => {}) {
    const text = `The transcript is capped at ${limits.transcriptBytes / 1024 ** 2} MB. Later agent output is not kept.`;
    super(path, limits.transcriptBytes, lineOf({ kind: 'notice', text }));
    this.#onAdded = onAdded;
  }

  add(event: TranscriptEvent): void {
    if (this.full) return;
    this.write(lineOf(event));
    this.#onAdded();
  }
}

export function readTranscript(path: string, offset: number, maxBytes: number): TranscriptPage {
  const { bytes, start } = readFrom(path, offset, maxBytes);
  const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
  const events = whole
    .toString()
    .split('\n')
    .flatMap((line): TranscriptEvent[] => {
      try {
        return line.startsWith('{"kind"') ? [JSON.parse(line) as TranscriptEvent] : [];
      } catch {
        return [];
      }
    });
  return { events, offset: start + whole.length, skipped: start > offset };
}
