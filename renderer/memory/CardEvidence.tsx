import type { ReactNode } from 'react';
import type { KnowledgeCard } from '#shared/schemas/knowledge.ts';
import { shortHash } from '#shared/text.ts';
import { ReceiptLine } from '../gates/Evidence.tsx';
import { useCampaign } from '../state/live-campaign.ts';
import { setDetails } from '../state/address.ts';
import { showCampaign } from '../state/commands.ts';
import { reportFailure } from '../state/shell.ts';
import { Facts } from '../ui/Facts.tsx';
import { Section } from '../ui/layout.tsx';
import { LinkButton } from '../ui/LinkButton.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { CampaignLink } from './CampaignLink.tsx';

/** What each link says comes from the campaign's ledger, which nobody can edit along with the card. */
export function CardEvidence({ card, id }: { card: KnowledgeCard; id: string }): ReactNode {
  const state = useCampaign(id).campaign?.state;
  const receipts = state?.receipts.filter(({ seq }) => card.receipts.includes(seq)) ?? [];
  // A result card can be stale: a resumed campaign withdraws it only when it ends, and not if a person changed it.
  const outdated = card.result && receipts.some(({ tree }) => tree !== state?.head.tree);
  const commits = card.commits.map((hash) => {
    const known = state?.commits.find(({ commit }) => commit.startsWith(hash));
    const review = (): void =>
      reportFailure(
        showCampaign(state?.start.repo ?? '', id, 'review').then(() => setDetails({ scope: known?.commit })),
      );
    return (
      <p key={hash} className="flex items-baseline gap-2">
        <code className="shrink-0 text-soft">{shortHash(hash)}</code>
        {known && <LinkButton onClick={review}>{known.subject}</LinkButton>}
      </p>
    );
  });
  return (
    <Section title="Evidence">
      {card.source === 'agent' && (
        <p className="text-soft">This is what the agent was working on. Nothing here checks what it wrote.</p>
      )}
      {outdated && (
        <p className="flex gap-2">
          <ToneMark tone="warning" /> The campaign has changed its branch since these figures were measured.
        </p>
      )}
      <Facts
        facts={{
          Campaign: <CampaignLink id={id} />,
          Commits: commits.length > 0 && commits,
          Receipts:
            receipts.length > 0 &&
            receipts.map((receipt) => (
              <ReceiptLine key={receipt.seq} id={id} receipt={receipt} text={`${receipt.gate}: ${receipt.reason}`} />
            )),
        }}
      />
    </Section>
  );
}
