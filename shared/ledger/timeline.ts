import { describeStep, describeSubject } from '../wording/narration.ts';
import { addSpend, isMergeGate } from './actions.ts';
import { mayFollowDeath } from './fold.ts';
import type { Row, Spend } from './rows.ts';
import { isActive, type Status } from './state.ts';

export const spanKinds = ['agent', 'gates', 'waiting'] as const;
export type SpanKind = (typeof spanKinds)[number];

/** A stretch of time in which one thing was done. Times are in milliseconds since 1970. */
export interface Span {
  kind: SpanKind;
  what: string;
  from: number;
  to: number;
}

/** A task, an experiment, or a part of the campaign that belongs to none. */
export interface TimelineEntry {
  title: string;
  /** The task's or the experiment's id. */
  task: string | null;
  agent_ms: number;
  gates_ms: number;
  waiting_ms: number;
  spend: Spend;
  spans: Span[];
}

type Owner = Pick<TimelineEntry, 'title' | 'task'>;
type OpenSpan = Omit<Span, 'to'> & { owner: Owner; until?: number };

const part = (title: string): Owner => ({ title, task: null });
/** In place of a lane, for the spans in which the whole campaign stands still. */
const allLanes = -1;

/** Works out from a ledger's rows where the time and the money went. */
export class Timeline {
  readonly #entries = new Map<string, TimelineEntry>();
  readonly #open = new Map<number, OpenSpan>();
  /** What each lane last worked on, which is what its wait for the model delays. */
  readonly #owners = new Map<number, Owner>();
  #mode: Row<'started'>['mode'] | undefined;
  #running = false;
  #worked = false;
  /** When the runner was last known to be alive. */
  #aliveAt = 0;

  add(row: Row): void {
    const at = Date.parse(row.at);
    const lane = row.lane ?? 0;
    if (!mayFollowDeath(row)) this.#aliveAt = at;
    else if (this.#running && ['resumed', 'queued', 'ended'].includes(row.type))
      this.#standStill(this.#aliveAt, 'Interrupted');
    const begins = row.type === 'turn_started' || row.type === 'gate_started';
    // A merge that was killed has left no end for its gate.
    if (begins && !this.#running) this.#open.delete(lane);
    this.#running ||= begins && !isMergeGate(row);
    switch (row.type) {
      case 'started':
        this.#mode = row.mode;
        break;
      case 'turn_started':
        this.#begin(lane, at, 'agent', describeStep(row.step), this.#ownerOf(row.step, row.task) ?? part('Planning'));
        break;
      case 'gate_started': {
        const own = isMergeGate(row) ? 'Merge' : this.#worked ? 'Final checks' : 'Baseline';
        this.#begin(lane, at, 'gates', `the ${row.gate} gate`, this.#ownerOf(row.gate, row.subject) ?? part(own));
        break;
      }
      case 'turn_ended': {
        const entry = this.#entry(this.#ownerOf(row.step, row.task) ?? part('Planning'));
        entry.spend = addSpend(entry.spend, row.spend);
        this.#close(lane, at);
        break;
      }
      case 'receipt':
      case 'turn_skipped':
        this.#close(lane, at);
        break;
      case 'paused':
        this.#begin(
          lane,
          at,
          'waiting',
          'the model’s provider',
          this.#owners.get(lane) ?? part('Planning'),
          Date.parse(row.until),
        );
        break;
      case 'slurm_job': {
        const { owner } = this.#open.get(lane) ?? {};
        if (owner && row.state === 'running') this.#begin(lane, at, 'gates', 'a job on the cluster', owner);
        else if (owner) this.#begin(lane, at, 'waiting', 'the cluster’s queue', owner);
        break;
      }
      case 'slept':
        this.#slept(at - row.ms, at);
        break;
      case 'queued':
        this.#standStill(at, 'In the queue');
        break;
      case 'waiting':
      case 'ended':
      case 'refused':
        this.#standStill(at, 'Waiting for you');
        break;
      case 'resumed':
        this.#close(allLanes, at);
        this.#aliveAt = at;
        break;
      default:
    }
  }

  /** Give `now` for a campaign that is going on, so that what is under way counts up to then. */
  entries(now?: number): TimelineEntry[] {
    const entries = new Map([...this.#entries].map(([title, it]) => [title, { ...it, spans: [...it.spans] }]));
    for (const [lane, open] of this.#open) {
      if (now === undefined && lane === allLanes) continue;
      const entry = entries.get(open.owner.title);
      if (entry) extend(entry, open, now ?? this.#aliveAt);
    }
    return [...entries.values()]
      .filter(({ spans }) => spans.length > 0)
      .toSorted((a, b) => (a.spans[0]?.from ?? 0) - (b.spans[0]?.from ?? 0));
  }

  #ownerOf(stepOrGate: string, subject: string): Owner | null {
    const title = describeSubject(stepOrGate, subject, this.#mode);
    this.#worked ||= title !== null;
    return title === null ? null : { title, task: subject };
  }

  #entry(owner: Owner): TimelineEntry {
    const fresh = { ...owner, agent_ms: 0, gates_ms: 0, waiting_ms: 0, spend: { usd: null, tokens: null }, spans: [] };
    const entry = this.#entries.get(owner.title) ?? fresh;
    this.#entries.set(owner.title, entry);
    return entry;
  }

  #begin(lane: number, from: number, kind: SpanKind, what: string, owner: Owner, until?: number): void {
    this.#close(lane, from);
    this.#entry(owner);
    this.#owners.set(lane, owner);
    this.#open.set(lane, { kind, what, from, owner, until });
  }

  #close(lane: number, to: number): void {
    const open = this.#open.get(lane);
    if (open) extend(this.#entry(open.owner), open, to);
    this.#open.delete(lane);
  }

  #standStill(from: number, title: string): void {
    for (const lane of this.#open.keys()) this.#close(lane, from);
    this.#begin(allLanes, from, 'waiting', title.toLowerCase(), part(title));
    this.#running = false;
  }

  #slept(from: number, to: number): void {
    for (const open of this.#open.values()) {
      extend(this.#entry(open.owner), open, from);
      open.from = to;
    }
    extend(this.#entry(part('The computer slept')), { kind: 'waiting', what: 'the computer slept', from }, to);
  }
}

function extend(
  entry: TimelineEntry,
  { kind, what, from, until = Infinity }: Omit<OpenSpan, 'owner'>,
  end: number,
): void {
  const to = Math.min(end, until);
  if (to <= from) return;
  entry.spans.push({ kind, what, from, to });
  entry[`${kind}_ms`] += to - from;
}

/** Whether its timeline is still growing. */
export function isGoingOn(status: Status): boolean {
  return isActive(status) || status === 'waiting';
}

export function totalOf(entries: TimelineEntry[]): Omit<TimelineEntry, keyof Owner | 'spans'> {
  const sum = (kind: SpanKind): number => entries.reduce((total, entry) => total + entry[`${kind}_ms`], 0);
  return {
    agent_ms: sum('agent'),
    gates_ms: sum('gates'),
    waiting_ms: sum('waiting'),
    spend: entries.map(({ spend }) => spend).reduce(addSpend, { usd: null, tokens: null }),
  };
}
