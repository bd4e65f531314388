import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as delay } from 'node:timers/promises';
import { readFrom } from '#main/system/files/read-from.ts';
import { transcriptOfLane, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readSummary } from '#main/system/store/campaigns.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { readTranscript } from '#main/system/store/transcript.ts';
import type { LogLine } from '#shared/api/campaigns.ts';
import type { Activity } from '#shared/ledger/activity.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { isActive } from '#shared/ledger/state.ts';
import type { TranscriptEvent } from '#shared/schemas/transcript.ts';
import { describeRow, describeSubject, placeOfPrompt } from '#shared/wording/narration.ts';
import { Lines, TurnText } from './turn-text.ts';

// A runner that is killed writes nothing, so its lease has to be polled, and the files are read at the same time.
const pollMs = 250;
const tailBytes = 256 * 1024;

/** The output of one turn or gate, which may still be growing. */
interface Source extends Pick<LogLine, 'source' | 'subject'> {
  /** The whole lines that are new. */
  read(): string[];
  end(): string[];
}

/** A lane's transcript, cut at its prompts. */
class Turns {
  readonly #path: string;
  readonly #unclaimed: { place: string; events: TranscriptEvent[] }[] = [];
  #latest: TranscriptEvent[] = [];
  #offset = 0;

  constructor(path: string) {
    this.#path = path;
  }

  catchUp(): void {
    const { events, offset } = readTranscript(this.#path, this.#offset, Infinity);
    this.#offset = offset;
    for (const event of events) {
      if (event.kind !== 'prompt') this.#latest.push(event);
      else this.#unclaimed.push({ place: keyOf(placeOfPrompt(event.text)), events: (this.#latest = []) });
    }
  }

  /** The list goes on growing with the turn. Undefined until the agent has been prompted. */
  claim(row: Row<'turn_started'>): TranscriptEvent[] | undefined {
    const index = this.#unclaimed.findIndex(({ place }) => place === keyOf(row));
    return index === -1 ? undefined : this.#unclaimed.splice(index, 1)[0]?.events;
  }
}

function keyOf({ step, task, attempt }: ReturnType<typeof placeOfPrompt>): string {
  return `${step} ${task} ${attempt}`;
}

function turnSource(turns: Turns, row: Row<'turn_started'>): Pick<Source, 'read' | 'end'> {
  const text = new TurnText();
  let events: TranscriptEvent[] | undefined;
  return {
    read: () => (events ??= turns.claim(row))?.splice(0).flatMap((event) => text.add(event)) ?? [],
    end: () => text.end(),
  };
}

function gateSource(path: string, mostBytes = Infinity): Pick<Source, 'read' | 'end'> {
  const lines = new Lines();
  const decoder = new StringDecoder();
  let offset = 0;
  return {
    read() {
      const { bytes, start } = readFrom(path, offset, mostBytes);
      offset = start + bytes.length;
      return lines.add(decoder.write(bytes));
    },
    end: () => lines.end(),
  };
}

/** A campaign as one story: the ledger's rows, each followed by what its gate printed or its agent said. */
export class CampaignLog {
  readonly #files: CampaignFiles;
  readonly #turns = new Map<number, Turns>();
  readonly #open = new Map<number, Source>();
  #mode: Row<'started'>['mode'] | undefined;
  #offset = 0;

  constructor(files: CampaignFiles) {
    this.#files = files;
  }

  /** What is new since the last call. With `last`, unfinished lines too. */
  *read(last: boolean): Generator<LogLine> {
    const { rows, bytes } = readLedger(this.#files.ledger, this.#offset);
    this.#offset = bytes;
    // After the ledger, so that every turn which has ended there is whole.
    for (const turns of this.#turns.values()) turns.catchUp();
    for (const row of rows) yield* this.#take(row);
    for (const lane of this.#open.keys()) yield* this.#drain(lane, last);
  }

  *#take(row: Row): Generator<LogLine> {
    const lane = row.lane ?? 0;
    if (row.type === 'started') this.#mode = row.mode;
    if (['ended', 'resumed', 'queued'].includes(row.type))
      for (const open of this.#open.keys()) yield* this.#drain(open, true);
    if (['turn_started', 'turn_ended', 'gate_started', 'receipt'].includes(row.type)) yield* this.#drain(lane, true);
    const line = describeRow(row, this.#mode);
    if (line) yield { at: row.at, lane, source: 'belay', subject: null, ...line };
    if (row.type === 'turn_started') {
      const subject = describeSubject(row.step, row.task, this.#mode) ?? row.step;
      this.#open.set(lane, { source: 'agent', subject, ...turnSource(this.#turnsOf(lane), row) });
    }
    if (row.type === 'gate_started') {
      const subject = describeSubject(row.gate, row.subject, this.#mode) ?? row.gate;
      this.#open.set(lane, { source: 'gate', subject, ...gateSource(join(this.#files.output, row.output)) });
    }
  }

  *#drain(lane: number, ended: boolean): Generator<LogLine> {
    const open = this.#open.get(lane);
    if (!open) return;
    const { source, subject } = open;
    for (const text of [...open.read(), ...(ended ? open.end() : [])])
      yield { at: null, lane, source, subject, tone: 'plain', text };
    if (ended) this.#open.delete(lane);
  }

  #turnsOf(lane: number): Turns {
    const turns = this.#turns.get(lane) ?? new Turns(transcriptOfLane(this.#files, lane));
    if (!this.#turns.has(lane)) turns.catchUp();
    this.#turns.set(lane, turns);
    return turns;
  }
}

/** With `follow`, it goes on until the campaign has no runner. */
export async function readLog(
  files: CampaignFiles,
  { follow, signal, onLine }: { follow: boolean; signal: AbortSignal; onLine: (line: LogLine) => void },
): Promise<void> {
  const log = new CampaignLog(files);
  for (;;) {
    const last = !follow || !isActive(readSummary(files).status);
    for (const line of log.read(last)) onLine(line);
    if (last) return;
    await delay(pollMs, undefined, { signal });
  }
}

/** The last lines of what a lane is doing now. */
export function latestOutput(files: CampaignFiles, { lane, kind, output }: Activity, count: number): string[] {
  const last = (lines: string[]): string[] => lines.filter((line) => line.trim()).slice(-count);
  if (output) {
    const gate = gateSource(join(files.output, output), tailBytes);
    return last([...gate.read(), ...gate.end()]);
  }
  if (kind !== 'agent') return [];
  const { events } = readTranscript(transcriptOfLane(files, lane), 0, tailBytes);
  const text = new TurnText();
  const own = events.slice(events.findLastIndex((event) => event.kind === 'prompt') + 1);
  return last([...own.flatMap((event) => text.add(event)), ...text.end()]);
}
