import { MessageSquareQuote, ScrollText, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { provenance, type Source } from '#shared/knowledge.ts';
import { statusWords } from '#shared/wording.ts';
import { useCampaigns } from '../shell/campaigns.ts';
import { showCampaign } from '../shell/commands.ts';
import { reportFailure } from '../shell/store.ts';
import { Chip, StatusMark } from '../ui/marks.tsx';

const sourceIcons = { agent: MessageSquareQuote, ledger: ScrollText, person: UserRound };

export function SourceChip({ source, edited = false }: { source: Source; edited?: boolean }): ReactNode {
  const Icon = sourceIcons[source];
  return (
    <Chip className={source === 'agent' ? 'text-warn' : 'text-soft'}>
      <Icon aria-hidden size={12} /> {provenance({ source, edited })}
    </Chip>
  );
}

export function LinkButton({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      onClick={onClick}
      className="min-w-0 text-left wrap-anywhere underline decoration-soft/50 underline-offset-3 hover:decoration-ink"
    >
      {children}
    </button>
  );
}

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
