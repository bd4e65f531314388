import { MessageSquareQuote, RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import useSWR from 'swr';
import { plural, shortHash } from '#shared/text.ts';
import { reportedStatusWords, reportedVerdictWords, selfReportedNotice } from '#shared/wording/self-reported.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/Button.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Chip } from '../ui/marks.tsx';
import { Alert, Failed, Loading } from '../ui/states.tsx';

const page = 100;

interface Claim {
  title: string;
  detail: ReactNode;
  says: string;
}

// An agent's own claims get no tick and no green, which are reserved for results that Belay verified.
function Claims({ title, claims }: { title: string; claims: Claim[] }): ReactNode {
  const [shown, setShown] = useState(page);
  return (
    <Section title={title}>
      {claims.length === 0 && <p className="text-soft">It records none.</p>}
      {claims.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown * 4)}>
          Show earlier
        </Button>
      )}
      <ul className="card divide-y empty:hidden">
        {claims.slice(-shown).map((claim, index) => (
          <li key={index} className="flex items-start gap-3 px-3.5 py-2">
            <span className="min-w-0 flex-1 wrap-anywhere">
              <bdi className="block font-medium">{claim.title}</bdi>
              <bdi className="block text-xs text-soft">{claim.detail}</bdi>
            </span>
            <Chip>
              <MessageSquareQuote aria-hidden size={12} /> {claim.says}
            </Chip>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** A read-only view of a ledger that an agent wrote by itself, without Belay. */
export function LedgerView({ repo, branch }: { repo: string; branch: string }): ReactNode {
  const { data: ledger, error, mutate } = useSWR(['ledger', repo, branch], () => api.ledgers.open({ repo, branch }));
  const again = (
    <Button icon={RefreshCw} onClick={() => void mutate()}>
      Read again
    </Button>
  );
  if (error) {
    return (
      <Failed title="This ledger cannot be read" error={error}>
        {again}
      </Failed>
    );
  }
  if (!ledger) return <Loading text="Reading the ledger…" />;
  const { reported_status, reason, conclusions, verdicts, unreadable } = ledger;
  const unread = [`${plural(unreadable.count, 'line')} could not be read.`, ...unreadable.first].join('\n');
  return (
    <>
      <PaneHeader title={branch} detail={<Chip className="text-ink">Self-reported</Chip>}>
        {again}
      </PaneHeader>
      <Page>
        <div role="note" className="card flex gap-2.5 p-3.5">
          <MessageSquareQuote aria-hidden size={14} className="mt-0.75 shrink-0 text-warn" />
          <div className="min-w-0 space-y-1.5">
            <p className="font-medium">{selfReportedNotice}</p>
            <p className="wrap-anywhere text-soft">
              {reportedStatusWords[reported_status]}
              {reason ? `: “${reason}”` : '.'}
            </p>
          </div>
        </div>
        <Alert problem={unreadable.count > 0 ? { message: unread } : null} />
        <Claims
          title="Self-reported outcomes"
          claims={conclusions.map(({ subject, title, outcome, commit }) => ({
            title: `${subject} · ${title}`,
            detail: commit ? <code>{shortHash(commit)}</code> : 'No commit',
            says: `Says ${outcome}`,
          }))}
        />
        <Claims
          title="Self-reported verdicts"
          claims={verdicts.map(({ subject, gate, verdict, command, exit_code, tree, reason: why }) => ({
            title: `${subject} · ${gate}`,
            detail: (
              <>
                {command ? <code>{command}</code> : 'No command'}
                {exit_code !== null && `, exit code ${exit_code}`}, on tree <code>{shortHash(tree)}</code>. {why}
              </>
            ),
            says: reportedVerdictWords[verdict],
          }))}
        />
        <p className="text-xs wrap-anywhere text-soft">
          Read from <code>{ledger.ledger}</code>
        </p>
      </Page>
    </>
  );
}
