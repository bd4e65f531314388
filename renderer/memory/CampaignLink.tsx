import type { ReactNode } from 'react';
import { statusWords } from '#shared/wording/campaign.ts';
import { useCampaigns } from '../state/campaigns.ts';
import { showCampaign } from '../state/commands.ts';
import { reportFailure } from '../state/shell.ts';
import { LinkButton } from '../ui/LinkButton.tsx';
import { StatusMark } from '../ui/marks.tsx';

export function CampaignLink({ id }: { id: string }): ReactNode {
  const campaign = useCampaigns(({ campaigns }) => campaigns.find((it) => it.id === id));
  if (!campaign) return <span className="text-soft">{id}, which is not on this computer</span>;
  const { repo, name, status } = campaign;
  return (
    <span className="flex gap-2">
      <StatusMark status={status} />
      <LinkButton onClick={() => reportFailure(showCampaign(repo, id))}>{name}</LinkButton>
      <span className="shrink-0 text-soft">{statusWords[status]}</span>
    </span>
  );
}
