import { findLane } from '#shared/ledger/lane.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { inLane, type LaneState } from '#shared/ledger/state.ts';
import type { CampaignFiles } from './campaign-files.ts';
import type { Ledger } from './ledger.ts';

/** A campaign's ledger as one lane reads and writes it. */
export class LaneLedger {
  readonly #ledger: Ledger;
  readonly #id: number;
  readonly #onAppended: () => void;

  constructor(ledger: Ledger, id = 0, onAppended: () => void = () => {}) {
    this.#ledger = ledger;
    this.#id = id;
    this.#onAppended = onAppended;
  }

  get files(): CampaignFiles {
    return this.#ledger.files;
  }

  get state(): LaneState {
    const { state } = this.#ledger;
    return inLane(state, findLane(state, this.#id));
  }

  append(entry: Entry): void {
    this.#ledger.append(this.#id === 0 ? entry : { ...entry, lane: this.#id });
    this.#onAppended();
  }
}
