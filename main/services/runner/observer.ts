import type { RunRequest } from '#shared/api/run-request.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';

export interface RunObserver {
  /** Called for every row, from the one that starts, queues or resumes the campaign. */
  onRow(row: Row, state: CampaignState): void;
  /** Trouble that costs the campaign nothing, and so is not in its ledger. */
  onWarning?(text: string): void;
}

/** One process's run of one campaign. */
export interface Run {
  request: RunRequest;
  observer: RunObserver;
  stopper: AbortController;
}
