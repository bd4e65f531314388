import type { ReactNode } from 'react';
import type { Status } from '#shared/ledger/state.ts';
import type { Gate } from '#shared/schemas/pack.ts';
import { ReceiptLine } from './Evidence.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Section } from '../ui/layout.tsx';
import { Chip, StatusMark, ToneMark } from '../ui/marks.tsx';
import { gateRows, type GateStatus } from './gate-rows.ts';

const looks: Record<GateStatus, [mark: ReactNode, words: string]> = {
  running: [<ToneMark key="mark" tone="working" />, 'Running'],
  waiting: [<StatusMark key="mark" status="waiting" />, 'Waiting for you'],
  pass: [<ToneMark key="mark" tone="good" />, 'Passed'],
  fail: [<ToneMark key="mark" tone="bad" />, 'Failed'],
  none: [<ToneMark key="mark" tone="warning" />, 'No verdict'],
  stale: [<ToneMark key="mark" tone="open" />, 'Due again'],
  open: [<ToneMark key="mark" tone="open" />, 'Not yet'],
  uncaught: [<ToneMark key="mark" tone="warning" />, 'None caught'],
  untried: [<ToneMark key="mark" tone="plain" />, 'No verdict'],
  unneeded: [<ToneMark key="mark" tone="plain" />, 'Not needed'],
};

function Procedure({ gate: { procedure, command, added_in }, status }: { gate: Gate; status: Status }): ReactNode {
  return (
    <>
      <p className="wrap-anywhere text-soft">{procedure}</p>
      {command && <code className="block wrap-anywhere">{command}</code>}
      {added_in && !command && status === 'running' && (
        <p className="text-soft">The campaign will wait for you here.</p>
      )}
    </>
  );
}

/** Every gate of the campaign's pack in the order of the phases, with its latest receipt. */
export function GateList({ campaign: { state, summary } }: { campaign: LiveCampaign }): ReactNode {
  return (
    <Section title="Gates">
      <ul>
        {gateRows(state, summary.status).map(({ gate, status, receipt }) => {
          const [mark, words] = looks[status];
          const line = (
            <>
              {mark}
              <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
                <span className="min-w-0 wrap-anywhere">{gate.name}</span>
                {gate.added_in && <Chip>Project’s own</Chip>}
              </span>
              <span className="shrink-0 text-xs leading-5 text-soft">{words}</span>
            </>
          );
          return (
            <li key={gate.name}>
              <Disclosure summary={line}>
                <Procedure gate={gate} status={summary.status} />
                {receipt && <ReceiptLine id={summary.id} receipt={receipt} text={receipt.reason} />}
              </Disclosure>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
