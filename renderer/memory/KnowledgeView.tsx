import { BookOpen, Folder, Plus, Table2 } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { catalogOf, matchesSearch, type KnowledgeCard, type CardStatus } from '#shared/schemas/knowledge.ts';
import { plural } from '#shared/text.ts';
import { Sidebar } from '../sidebar/Sidebar.tsx';
import { settleOn, useDialog } from '../state/address.ts';
import { Button } from '../ui/Button.tsx';
import { DetailPane } from '../ui/DetailPane.tsx';
import { ListRow } from '../ui/layout.tsx';
import { RowIcon, ToneMark } from '../ui/marks.tsx';
import { SearchInput } from '../ui/SearchInput.tsx';
import { Empty, Failed, Loading } from '../ui/states.tsx';
import { CardEditor } from './CardEditor.tsx';
import { CardList } from './CardList.tsx';
import { CardView } from './CardView.tsx';
import { CatalogView } from './CatalogView.tsx';
import { FolderView, placeWords } from './FolderView.tsx';
import { knowledgeAddress, showKnowledge, useCards, useKnowledgeSelection } from './store.ts';

export default function KnowledgeView({ project }: { project: Project }): ReactNode {
  const { repo } = project;
  const { data: base, error, mutate } = useCards(repo);
  const [search, setSearch] = useState('');
  const writing = useDialog('new-card');
  const editing = useDialog('edit-card');
  const selection = useKnowledgeSelection();
  const cards = base?.cards ?? [];
  const found = cards.filter((card) => matchesSearch(card, search));
  const those = (wanted: CardStatus): KnowledgeCard[] => found.filter(({ status }) => status === wanted);
  const pane = selection?.kind ?? 'card';
  const chosen = cards.find(({ file }) => selection?.kind === 'card' && file === selection.file);
  const card = pane === 'card' ? (chosen ?? those('proposed')[0] ?? those('promoted')[0]) : undefined;
  const results = catalogOf(cards);
  const problems = base?.problems.length ?? 0;
  const newCard = writing.open;
  const unchosen = !selection && card && knowledgeAddress(repo, { kind: 'card', file: card.file });
  useEffect(() => (unchosen ? settleOn(unchosen) : undefined), [unchosen]);

  const detail = (): ReactNode => {
    if (error) return <Failed title="The cards could not be read" error={error} onRetry={mutate} />;
    if (!base) return <Loading text="Reading the cards…" />;
    if (pane === 'catalog') return <CatalogView repo={repo} results={results} />;
    if (pane === 'folder') return <FolderView repo={repo} base={base} />;
    if (card) return <CardView repo={repo} card={card} onEdit={editing.open} />;
    return (
      <Empty
        icon={BookOpen}
        title={cards.length > 0 ? 'No card to show' : 'No cards yet'}
        text="When a campaign ends, it proposes what it learned as cards. Those that you promote are briefed to the agents of every mode. You can write your own too."
      >
        <Button look="primary" icon={Plus} onClick={newCard}>
          Write a card
        </Button>
      </Empty>
    );
  };

  return (
    <>
      <Sidebar project={project}>
        <div className="px-2 pt-2">
          <ListRow
            mark={<RowIcon icon={Table2} />}
            title="Research catalog"
            detail={plural(results.length, 'promoted result')}
            selected={pane === 'catalog'}
            onClick={() => showKnowledge(repo, { kind: 'catalog' })}
          />
          <ListRow
            mark={problems > 0 ? <ToneMark tone="warning" /> : <RowIcon icon={Folder} />}
            title="Folder"
            detail={problems > 0 ? `${plural(problems, 'problem')} to mend` : base ? placeWords[base.place] : '…'}
            selected={pane === 'folder'}
            onClick={() => showKnowledge(repo, { kind: 'folder' })}
          />
          <div className="mt-2 flex gap-1 border-t pt-3">
            <SearchInput label="Search the cards" value={search} onChange={setSearch} />
            <Button look="quiet" icon={Plus} aria-label="New card" onClick={newCard} />
          </div>
          {search && found.length === 0 && <p className="px-2 pt-3 text-soft">No card matches. Try fewer words.</p>}
        </div>
        <CardList repo={repo} title="Proposed" cards={those('proposed')} selected={card} />
        <CardList repo={repo} title="Promoted" cards={those('promoted')} selected={card} />
        <CardList repo={repo} title="Dismissed" cards={those('dismissed')} selected={card} folded={!search} />
      </Sidebar>
      <DetailPane showing={card?.file ?? pane}>{detail()}</DetailPane>
      {writing.isOpen && <CardEditor repo={repo} card={null} onClose={writing.close} />}
      {editing.isOpen && card && <CardEditor repo={repo} card={card} onClose={editing.close} />}
    </>
  );
}
