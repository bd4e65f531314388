import type { Row } from '../ledger/rows.ts';
import type { CampaignState } from '../ledger/state.ts';

/** Each gate's last receipt for each task, where its run left screenshots or traces. Earlier attempts judged other code. */
export function receiptsWithArtifacts({ receipts }: Pick<CampaignState, 'receipts'>): Row<'receipt'>[] {
  const last = new Map(receipts.map((receipt) => [`${receipt.gate} ${receipt.subject}`, receipt]));
  return [...last.values()].filter(({ artifacts }) => artifacts);
}
