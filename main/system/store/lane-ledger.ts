import type { Lane } from '#shared/ledger/lane.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { inLane, type LaneState } from '#shared/ledger/state.ts';
import type { CampaignFiles } from './campaign-files.ts';
import type { Ledger } from './ledger.ts';

/** A campaign's ledger as one lane reads and writes it. */
export class LaneLedger {
  readonly #ledger: Ledger;
  readonly #lane: Lane;

  constructor(ledger: Ledger, lane = ledger.state.lanes[0]) {
    this.#ledger = ledger;
    this.#lane = lane;
  }

  get files(): CampaignFiles {
    return this.#ledger.files;
  }

  get state(): LaneState {
    return inLane(this.#ledger.state, this.#lane);
  }

  append(entry: Entry): void {
    const { id } = this.#lane;
    this.#ledger.append(id === 0 ? entry : { ...entry, lane: id });
  }
}
