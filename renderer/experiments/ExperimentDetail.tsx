import type { ReactNode } from 'react';
import { doubtsOn } from '#shared/autoresearch/doubts.ts';
import type { Experiment } from '#shared/autoresearch/state.ts';
import { doubtWords, verdictWords } from '#shared/wording/research.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { ReceiptLine } from '../gates/Evidence.tsx';
import { Section } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Sentence } from '../ui/states.tsx';
import { VerdictMark } from './Chart.tsx';

const Patch = onDemand(() => import('./Patch.tsx'));

export function LoggedPatch({ state, log }: { state: CampaignState; log: string | null }): ReactNode {
  if (!log) return null;
  return (
    <Section title="The change">
      <Patch key={log} id={state.start.id} log={log} />
    </Section>
  );
}

/** What the agent expected, what it changed, and what Belay found. A review shows the change itself. */
export function ExperimentDetail({
  state,
  experiment,
  withPatch,
}: {
  state: CampaignState;
  experiment: Experiment;
  withPatch: boolean;
}): ReactNode {
  const { id, hypothesis, prediction, judged, patch, ref } = experiment;
  const receipts = state.receipts.filter(({ subject, gate }) => subject === id && gate !== 'significance');
  return (
    <div className="space-y-4">
      {judged && (
        <p className="flex gap-2">
          <VerdictMark kind={judged.verdict} />
          <span className="min-w-0 wrap-anywhere">
            <span className="font-medium">{verdictWords[judged.verdict]}.</span> <Sentence text={judged.reason} />
          </span>
        </p>
      )}
      {doubtsOn(state, id).map((doubt, index) => (
        <p key={index} className="flex gap-2">
          <ToneMark tone="warning" />
          <span className="min-w-0 wrap-anywhere">{doubtWords(doubt)}</span>
        </p>
      ))}
      {hypothesis && (
        <Section title="In the agent’s words">
          <div className="space-y-1 border-l-2 pl-2.5 wrap-anywhere">
            <p>
              <Sentence text={hypothesis} />
            </p>
            <p>
              <span className="text-soft">Prediction:</span> <Sentence text={prediction} />
            </p>
          </div>
        </Section>
      )}
      {withPatch && <LoggedPatch state={state} log={patch} />}
      <Section title="What Belay ran">
        <div>
          {receipts.map((receipt) => (
            <ReceiptLine key={receipt.seq} id={state.start.id} receipt={receipt} text={receipt.reason} />
          ))}
        </div>
      </Section>
      {ref && (
        <p className="text-xs wrap-anywhere text-soft">
          Its code is kept in the workspace, at <code>{ref}</code>.
        </p>
      )}
    </div>
  );
}
