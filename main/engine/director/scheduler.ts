import { EventEmitter, once, setMaxListeners } from 'node:events';
import { LaneLedger } from '#main/system/store/lane-ledger.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { toProblem } from '#shared/errors.ts';
import { isAtWork } from '#shared/ledger/lane.ts';
import type { Ending } from '../reports/progress.ts';
import { LaneRunner, type Common } from './lane-runner.ts';

// Another campaign gives up its slot without a word.
const slotPollMs = 2000;

const stopped: Ending = { status: 'stopped', signal: null, reason: 'You stopped it.' };

/** Runs whichever lanes have something to do, as far as `lanes` and the machine's slots allow. */
export class Scheduler {
  readonly lanes: [LaneRunner, ...LaneRunner[]];
  readonly #ledger: Ledger;
  readonly #common: Common;
  readonly #halt = new AbortController();
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #running = new Set<LaneRunner>();
  /** Those that have met an ending. */
  readonly #spent = new Set<LaneRunner>();
  /** One for each running lane but the first, which has the campaign's own. */
  readonly #slots: Disposable[] = [];
  #changed = false;
  #ending: Ending | undefined;
  #bug: { error: unknown } | undefined;

  constructor(ledger: Ledger, common: Omit<Common, 'stop' | 'nextChange'>) {
    const stop = AbortSignal.any([common.userStop, this.#halt.signal]);
    // Every lane listens to it.
    setMaxListeners(0, stop);
    this.#ledger = ledger;
    this.#common = { ...common, stop, nextChange: () => once(this.#events, 'change', { signal: stop }) };
    this.lanes = [this.#newLane(0)];
  }

  /** Resolves once no lane is running, with the first ending that any of them met. */
  async run(): Promise<Ending | undefined> {
    const { clock, source, userStop } = this.#common;
    using _poll = this.#width > 1 && source ? clock.every(slotPollMs, () => this.#announce()) : null;
    do {
      this.#changed = false;
      await this.#startLanes().catch((error: unknown) => this.#fail(this.lanes[0], error));
      if (!this.#changed && this.#running.size > 0) await once(this.#events, 'change');
    } while (this.#changed);
    if (this.#bug) throw this.#bug.error;
    if (this.#ledger.state.status !== 'running') return undefined;
    const ending = this.#ending ?? (userStop.aborted ? stopped : undefined);
    if (!ending) throw new Error('Every lane is waiting for another.');
    return ending;
  }

  get #width(): number {
    return this.#ledger.state.settings.lanes ?? 1;
  }

  async #startLanes(): Promise<void> {
    while (this.#running.size < this.#width && this.#candidate()) {
      if (this.#running.size > this.#slots.length) {
        const slot = await this.#common.source?.takeSlot();
        if (!slot) break;
        this.#slots.push(slot);
      }
      // Asked again, since the wait for a slot may have changed the answer.
      const lane = this.#candidate();
      if (lane) void this.#start(lane);
    }
    this.#returnSlots();
  }

  /** Work in hand comes before new work. After an ending, only that goes on. */
  #candidate(): LaneRunner | undefined {
    const { status, lanes } = this.#ledger.state;
    if (status !== 'running' || this.#common.stop.aborted) return undefined;
    while (this.lanes.length < Math.max(lanes.length, Math.min(lanes.length + 1, this.#width)))
      this.lanes.push(this.#newLane(this.lanes.length));
    const idle = this.lanes.filter((it) => !this.#running.has(it) && !this.#spent.has(it));
    const first = (atWork: boolean): LaneRunner | undefined =>
      idle.find((it) => isAtWork(it.ledger.state.lane) === atWork && it.canAct);
    return first(true) ?? (this.#ending ? undefined : first(false));
  }

  async #start(lane: LaneRunner): Promise<void> {
    this.#running.add(lane);
    try {
      const ending = await lane.run();
      if (ending) this.#end(lane, ending);
      else if (this.#ledger.state.status !== 'running') this.#halt.abort();
    } catch (error) {
      this.#fail(lane, error);
    }
    this.#running.delete(lane);
    // Even if there is more to do, so that a campaign in the queue gets its turn.
    this.#returnSlots();
    this.#announce();
  }

  #fail(lane: LaneRunner, error: unknown): void {
    if (this.#common.stop.aborted) return;
    const { code, message, ...inPanel } = toProblem(error);
    if (code === 'bug') this.#bug = { error };
    this.#end(lane, { status: 'gave_up', signal: 'environment', reason: message, ...inPanel });
  }

  #end(lane: LaneRunner, ending: Ending): void {
    const { id } = lane.ledger.state.lane;
    this.#spent.add(lane);
    this.#ending ??= id === 0 ? ending : { ...ending, lane: id };
    // With the budget spent, work that needs no further turn can still be judged and committed.
    if (ending.signal !== 'budget') this.#halt.abort();
  }

  #returnSlots(): void {
    for (const slot of this.#slots.splice(Math.max(0, this.#running.size - 1))) slot[Symbol.dispose]();
  }

  #announce(): void {
    this.#changed = true;
    this.#events.emit('change');
  }

  #newLane(id: number): LaneRunner {
    return new LaneRunner(new LaneLedger(this.#ledger, id, () => this.#announce()), this.#common);
  }
}
