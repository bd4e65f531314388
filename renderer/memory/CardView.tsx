import { Check, Pencil, Undo2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { KnowledgeCard, CardStatus, Result } from '#shared/schemas/knowledge.ts';
import { resultWords } from '#shared/wording/knowledge.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/Button.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Page, PaneHeader } from '../ui/layout.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Chip } from '../ui/marks.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { CardEvidence } from './CardEvidence.tsx';
import { SourceChip } from './SourceChip.tsx';
import { changing } from './store.ts';

const statusDescriptions: Record<CardStatus, string> = {
  proposed: 'Proposed: no agent reads it yet',
  promoted: 'Promoted: briefed in every mode',
  dismissed: 'Dismissed: no agent reads it',
};

function Figures({ result }: { result: Result }): ReactNode {
  const { metric, baseline, best, change, interval } = resultWords(result);
  return (
    <Facts
      facts={{ Metric: metric, Baseline: baseline, Best: best, Change: change, 'Confidence interval': interval }}
    />
  );
}

export function CardView({ repo, card, onEdit }: { repo: string; card: KnowledgeCard; onEdit: () => void }): ReactNode {
  const { file, version, title, body, status, tags, result, campaign } = card;
  const action = useAction();
  const mark = (next: CardStatus): void =>
    action.run(() => changing(repo, api.memory.setCardStatus({ repo, file, version, status: next })));
  const promoted = status === 'promoted';
  const dismissed = status === 'dismissed';
  return (
    <>
      <PaneHeader
        title={result ? 'Result' : 'Lesson'}
        detail={
          <span role="status" title={statusDescriptions[status]} className="truncate">
            {statusDescriptions[status]}
          </span>
        }
      >
        <Button icon={Pencil} onClick={onEdit}>
          Edit
        </Button>
        <Button icon={dismissed ? Undo2 : X} onClick={() => mark(dismissed ? 'proposed' : 'dismissed')}>
          {dismissed ? 'Restore' : 'Dismiss'}
        </Button>
        <Button
          look={status === 'proposed' ? 'primary' : 'plain'}
          icon={promoted ? Undo2 : Check}
          onClick={() => mark(promoted ? 'proposed' : 'promoted')}
        >
          {promoted ? 'Demote' : 'Promote'}
        </Button>
      </PaneHeader>
      <Page>
        <Alert problem={action.problem} />
        <article className="space-y-3">
          <h2 className="text-base font-semibold wrap-anywhere">
            <Sentence text={title} />
          </h2>
          <div className="flex flex-wrap gap-1.5">
            <SourceChip source={card.source} edited={card.edited} />
            {[...new Set(tags)].map((tag) => (
              <Chip key={tag}>{tag}</Chip>
            ))}
          </div>
          {result && <Figures result={result} />}
          <Markdown text={body} plainAbove={20_000} />
        </article>
        {campaign && <CardEvidence key={campaign} card={card} id={campaign} />}
        <p className="text-soft wrap-anywhere">
          <code>{file}</code>
        </p>
      </Page>
    </>
  );
}
