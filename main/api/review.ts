import type { Handlers } from '#shared/api/contract.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { describeRow } from '#shared/narration.ts';
import { mergeCampaign, undoMerge } from '../review/merge.ts';
import { reviewCampaign } from '../review/review.ts';
import { findCampaign, readSummary } from '../store/campaigns.ts';
import type { Host } from './host.ts';

export const handlers: Handlers<'review', Host> = {
  open: ({ id }) => reviewCampaign(findCampaign(id)),

  async merge({ id, ...request }, host) {
    const files = findCampaign(id);
    const onRow = (row: Row): void => {
      const line =
        row.type === 'gate_started'
          ? { tone: 'plain' as const, text: 'Running the gates on the merged result…' }
          : describeRow(row);
      if (line) host.emit({ type: 'progress', id, line });
    };
    await mergeCampaign(files, request, { signal: host.signal, onRow });
    return readSummary(files);
  },

  async undo({ id }) {
    const files = findCampaign(id);
    await undoMerge(files);
    return readSummary(files);
  },
};
