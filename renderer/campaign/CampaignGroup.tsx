import { useState, type ReactNode } from 'react';
import type { Campaign } from '#shared/ledger/summary.ts';
import { describeStatus } from '#shared/wording/campaign.ts';
import { selectCampaign, type Selection } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { StatusMark } from '../ui/marks.tsx';
import { formatWhen } from '../ui/format-when.ts';

const page = 30;

export function CampaignGroup({
  campaigns,
  selection,
}: {
  campaigns: Campaign[];
  selection: Selection | undefined;
}): ReactNode {
  const [shown, setShown] = useState(page);
  if (campaigns.length === 0) return null;
  return (
    <ListGroup title="Campaigns">
      {campaigns.slice(0, shown).map(({ id, repo, name, status, unmerged, started_at }) => (
        <ListRow
          key={id}
          mark={<StatusMark status={status} />}
          title={name}
          detail={`${describeStatus({ status, unmerged })} · ${formatWhen(started_at)}`}
          selected={selection?.kind === 'campaign' && selection.id === id}
          onClick={() => selectCampaign(repo, id)}
        />
      ))}
      {campaigns.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown + page * 3)}>
          Show older
        </Button>
      )}
    </ListGroup>
  );
}
