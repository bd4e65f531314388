import { useState, type ReactNode } from 'react';
import type { Campaign } from '#shared/campaign.ts';
import { isActive, needsAttention } from '#shared/ledger/state.ts';
import { statusWords } from '#shared/wording.ts';
import { useCampaigns, withoutOldRefusals } from '../shell/campaigns.ts';
import { selectCampaign, type Selection } from '../shell/selection.ts';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { StatusMark } from '../ui/marks.tsx';
import { formatWhen } from '../ui/use-now.ts';

const page = 30;

/** A project's campaigns in one mode, and the one to show before the user has chosen. */
export function useModeCampaigns(
  repo: string,
  mode: Campaign['mode'],
): { campaigns: Campaign[]; pressing: Selection | undefined } {
  const campaigns = withoutOldRefusals(
    useCampaigns((list) => list.campaigns).filter((it) => it.repo === repo && it.mode === mode),
  );
  const pressing = campaigns.find(({ status }) => isActive(status) || needsAttention(status));
  return { campaigns, pressing: pressing && { kind: 'campaign', id: pressing.id } };
}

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
      {campaigns.slice(0, shown).map(({ id, repo, name, status, started_at }) => (
        <ListRow
          key={id}
          mark={<StatusMark status={status} />}
          title={name}
          detail={`${statusWords[status]} · ${formatWhen(started_at)}`}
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
