import { useEffect, useState, type ReactNode } from 'react';
import type { Row } from '#shared/ledger/rows.ts';
import { spendOf, type CampaignState } from '#shared/ledger/state.ts';
import { reviewedTasks } from '#shared/policy/review.ts';
import type { Artifact } from '#shared/schemas/artifact.ts';
import type { TaskState } from '#shared/tasks/state.ts';
import { formatDuration, plural, shortHash } from '#shared/text.ts';
import { shortSpend, spendWords } from '#shared/wording/campaign.ts';
import { evidenceLines } from '#shared/wording/evidence.ts';
import { toneOfReceipt } from '#shared/wording/narration.ts';
import { api, oneAtATime, onEvent } from '../api/client.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Output } from '../ui/Output.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';
import { Artifacts } from './Artifacts.tsx';
import { EvidenceLines, type RenderPlace } from './EvidenceLines.tsx';

/** A gate's log, which follows the gate while it runs. */
export function GateOutput({ id, name }: { id: string; name: string }): ReactNode {
  const [text, setText] = useState('');
  useEffect(() => {
    const read = oneAtATime(async () => {
      const log = await api.campaigns
        .output({ id, name })
        .catch((error: Error) => ({ text: error.message, cut: false }));
      setText(log.cut ? `[Earlier output is in the log file.]\n${log.text}` : log.text);
    });
    read();
    return onEvent('activity', (event) => event.id === id && read());
  }, [id, name]);
  return <Output label="Gate output" text={text || 'Starting…'} />;
}

function artifactWords(kept: Artifact[]): string {
  const counts = (['screenshot', 'trace'] as const).map(
    (kind) => [kept.filter((it) => it.kind === kind).length, kind] as const,
  );
  return `It left ${counts.flatMap(([count, kind]) => (count > 0 ? plural(count, kind) : [])).join(' and ')}.`;
}

export function ReceiptLine({ id, receipt, text }: { id: string; receipt: Row<'receipt'>; text: string }): ReactNode {
  const { tree, exit_code, duration_ms, output, sandbox, artifacts } = receipt;
  const summary = (
    <>
      <ToneMark tone={toneOfReceipt(receipt)} />
      <span className="min-w-0 wrap-anywhere">
        <Sentence text={text} />
        {!!artifacts?.kept.length && <span className="text-soft"> {artifactWords(artifacts.kept)}</span>}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <p className="text-xs text-soft">
        Receipt for tree <code>{shortHash(tree)}</code>
        {output &&
          sandbox &&
          `: Belay ran this in the sandbox, in ${formatDuration(duration_ms)}, and the exit code was ${exit_code ?? 'none'}`}
        .
      </p>
      {artifacts && <Artifacts id={id} artifacts={artifacts} />}
      {output && <GateOutput id={id} name={output} />}
    </Disclosure>
  );
}

const gateWords: Record<string, string> = { red: 'Before', green: 'After', mutants: 'Mutants' };

/** The evidence and the receipts behind a task's proof, and what the agent said about it. */
export function TaskEvidence({
  state,
  task,
  renderPlace,
}: {
  state: CampaignState;
  task: TaskState;
  renderPlace?: RenderPlace;
}): ReactNode {
  const slice = reviewedTasks(state).filter(({ id, commit }) => id === task.id || (commit && commit === task.commit));
  const receipts = state.receipts.filter(({ subject }) => slice.some(({ id }) => id === subject));
  const spend = spendOf(state, task.id);
  return (
    <>
      <EvidenceLines lines={evidenceLines(slice)} renderPlace={renderPlace} />
      {task.note && (
        <p className="border-l-2 pl-2.5 wrap-anywhere">
          <span className="text-soft">In the agent’s words:</span> {task.note}
        </p>
      )}
      {receipts.map((receipt) => (
        <ReceiptLine
          key={receipt.seq}
          id={state.start.id}
          receipt={receipt}
          text={`${gateWords[receipt.gate] ?? receipt.gate}: ${receipt.reason}`}
        />
      ))}
      {shortSpend(spend) && <p className="text-soft">Spend: {spendWords(spend)}</p>}
    </>
  );
}
