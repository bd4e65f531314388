import { Sprout } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { receivers, seedTitle, type Receiver } from '#shared/schemas/handoff.ts';
import { sourceWords } from '#shared/wording/knowledge.ts';
import { Button } from '../ui/Button.tsx';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { RowIcon } from '../ui/marks.tsx';
import { Alert } from '../ui/states.tsx';
import { useSeeds } from './store.ts';

interface Props {
  repo: string;
  mode: Receiver;
  /** The id of the seed that `SeedView` is showing. */
  selected: string | undefined;
  onSelect: (id: string) => void;
}

/** A mode's inbox, for its sidebar. It takes no room until a seed has come. */
export function SeedInbox({ repo, mode, selected, onSelect }: Props): ReactNode {
  const { data: inbox, error } = useSeeds(repo);
  const [showPast, setShowPast] = useState(false);
  const seeds = inbox?.seeds.filter(({ seed }) => receivers[seed.kind] === mode) ?? [];
  const waiting = seeds.filter(({ status }) => status === 'waiting');
  const past = seeds.filter(({ status }) => status !== 'waiting');
  const problem = error?.message ?? inbox?.problems[0];
  if (seeds.length === 0 && !problem) return null;
  const toggle = past.length > 0 && (
    <Button look="quiet" className="text-xs" aria-expanded={showPast} onClick={() => setShowPast(!showPast)}>
      {showPast ? 'Hide' : 'Show'} {past.length} earlier
    </Button>
  );
  return (
    <ListGroup title="Inbox" action={toggle}>
      {problem && <Alert problem={{ message: problem }} />}
      {waiting.length === 0 && !showPast && <p className="px-2 text-soft">Nothing is waiting.</p>}
      {[...waiting, ...(showPast ? past : [])].map(({ id, seed, status, source }) => (
        <ListRow
          key={id}
          mark={<RowIcon icon={Sprout} />}
          title={seedTitle(seed)}
          detail={{ waiting: sourceWords[source], started: 'Started', dismissed: 'Dismissed' }[status]}
          selected={id === selected}
          onClick={() => onSelect(id)}
        />
      ))}
    </ListGroup>
  );
}
