import type { Receipt } from '#shared/receipt.ts';
import type { Bench } from '../gates/bench.ts';
import type { Ledger } from '../store/ledger.ts';
import type { Site } from '../workspace/site.ts';
import type { Crew } from './crew.ts';
import type { Mode } from './mode.ts';

/** What the director works with for one sitting. */
export interface Context {
  mode: Mode;
  ledger: Ledger;
  site: Site;
  bench: Bench;
  agent: Crew;
  /** The rehearsal's findings, for receipts. */
  sandbox: Receipt['sandbox'];
  identity: Record<string, string>;
  /** Aborts when the user stops the campaign. */
  stop: AbortSignal;
}
