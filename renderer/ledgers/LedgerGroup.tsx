import { MessageSquareQuote } from 'lucide-react';
import type { ReactNode } from 'react';
import useSWR from 'swr';
import type { Campaign } from '#shared/ledger/summary.ts';
import { api } from '../api/client.ts';
import { select, useSelection } from '../state/selection.ts';
import { ListGroup, ListRow } from '../ui/layout.tsx';
import { RowIcon } from '../ui/marks.tsx';
import { formatWhen } from '../ui/format-when.ts';

/** The ledgers that agents wrote in this repository without Belay. Most repositories have none, and show nothing. */
export function LedgerGroup({ repo, mode }: { repo: string; mode: Campaign['mode'] }): ReactNode {
  const { data: all } = useSWR(['ledgers', repo], () => api.ledgers.list({ repo }));
  const ledgers = all?.filter(({ branch }) => branch.startsWith('autoresearch/') === (mode === 'autoresearch'));
  const selection = useSelection();
  if (!ledgers?.length) return null;
  return (
    <ListGroup title="Self-reported">
      {ledgers.map(({ branch, updated_at }) => (
        <ListRow
          key={branch}
          mark={<RowIcon icon={MessageSquareQuote} />}
          title={branch}
          detail={`Run without Belay · ${formatWhen(updated_at)}`}
          selected={selection?.kind === 'ledger' && selection.path === branch}
          onClick={() => select(repo, mode, { kind: 'ledger', path: branch })}
        />
      ))}
    </ListGroup>
  );
}
