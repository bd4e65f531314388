import { FlaskConical, Lightbulb } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { KnowledgeCard } from '#shared/schemas/knowledge.ts';
import { plural } from '#shared/text.ts';
import { provenance } from '#shared/wording/knowledge.ts';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { RowIcon } from '../ui/marks.tsx';
import { showKnowledge } from './store.ts';

const page = 50;

interface Props {
  repo: string;
  title: string;
  cards: KnowledgeCard[];
  selected: KnowledgeCard | undefined;
  /** Lists nothing until it is asked to. */
  folded?: boolean;
}

export function CardList({ repo, title, cards, selected, folded = false }: Props): ReactNode {
  const [more, setMore] = useState(0);
  if (cards.length === 0) return null;
  const shown = cards.filter((card, index) => index < more + (folded ? 0 : page) || card === selected);
  return (
    <ListGroup title={title}>
      {shown.map((card) => (
        <ListRow
          key={card.file}
          mark={<RowIcon icon={card.result ? FlaskConical : Lightbulb} />}
          title={card.title}
          detail={provenance(card)}
          selected={card === selected}
          onClick={() => showKnowledge(repo, { kind: 'card', file: card.file })}
        />
      ))}
      {shown.length < cards.length && (
        <Button look="quiet" onClick={() => setMore(more + page * 4)}>
          {shown.length > 0 ? 'Show more' : `Show ${plural(cards.length, 'card')}`}
        </Button>
      )}
    </ListGroup>
  );
}
