import { MessageSquareQuote, ScrollText, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Source } from '#shared/schemas/knowledge.ts';
import { provenance } from '#shared/wording/knowledge.ts';
import { Chip } from '../ui/marks.tsx';

const sourceIcons = { agent: MessageSquareQuote, ledger: ScrollText, person: UserRound };

export function SourceChip({ source, edited = false }: { source: Source; edited?: boolean }): ReactNode {
  const Icon = sourceIcons[source];
  return (
    <Chip className={source === 'agent' ? 'text-warn' : 'text-soft'}>
      <Icon aria-hidden size={12} /> {provenance({ source, edited })}
    </Chip>
  );
}
