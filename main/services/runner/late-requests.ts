import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import type { Row } from '#shared/ledger/rows.ts';

// A page sends a Stop or a hint again until it has an answer, so one may arrive late or twice. `seen` is the last row
// that the page had when the user asked.

function rowsSince({ ledger }: CampaignFiles, seen: number | undefined): Row[] {
  return seen === undefined ? [] : readLedger(ledger).rows.filter(({ seq }) => seq > seen);
}

/** Whether the run that a Stop was meant for is over. */
export function hasEndedSince(files: CampaignFiles, seen: number | undefined): boolean {
  return rowsSince(files, seen).some(({ type }) => type === 'ended' || type === 'waiting');
}

export function hasHintSince(files: CampaignFiles, seen: number | undefined, text: string): boolean {
  return rowsSince(files, seen).some((row) => row.type === 'hint' && row.text === text);
}
