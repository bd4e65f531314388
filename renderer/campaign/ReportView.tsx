import { GitPullRequestArrow, Lightbulb, MessagesSquare, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import useSWR from 'swr';
import { laneAtEnd, type CampaignState } from '#shared/ledger/state.ts';
import { escapeMarkdown } from '#shared/text.ts';
import { signalWords } from '#shared/wording/campaign.ts';
import { api } from '../api/client.ts';
import { useDialog } from '../state/address.ts';
import { useDraft } from '../state/drafts.ts';
import { hintKey } from '../state/outbox.ts';
import { selectCampaign, startCampaign } from '../state/selection.ts';
import { ClosingChart } from '../experiments/ClosingChart.tsx';
import { startConversation } from '../state/conversations.ts';
import { Button } from '../ui/Button.tsx';
import { Disclosure } from '../ui/Disclosure.tsx';
import { RemedyButton } from '../ui/RemedyButton.tsx';
import { Field, Page, Section } from '../ui/layout.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Alert, Loading } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { BlockedHosts } from './BlockedHosts.tsx';
import { DiscardDialog } from './DiscardDialog.tsx';
import { MendResearchButton } from './MendResearch.tsx';
import { ResumeButton } from './ResumeButton.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

function Trend({ state }: { state: CampaignState }): ReactNode {
  const { cursor } = laneAtEnd(state);
  const counts = state.work.failures
    .flatMap(({ task, failing }) => (task === cursor?.task && failing !== null ? failing : []))
    .slice(-16);
  if (counts.length === 0) return null;
  const most = Math.max(1, ...counts);
  return (
    <figure className="max-w-full">
      <div
        role="img"
        aria-label={`Failing tests by attempt: ${counts.join(', ')}`}
        className="flex h-16 items-end justify-center gap-1.5 border-b"
      >
        {counts.map((count, index) => (
          <div key={index} className="w-5 text-center text-xs tabular-nums">
            {count}
            <div className="rounded-t-sm bg-bad/70" style={{ height: (count / most) * 40 }} />
          </div>
        ))}
      </div>
      <figcaption className="pt-1 text-xs text-soft">Failing tests by attempt</figcaption>
    </figure>
  );
}

function NextMoves({ campaign: { summary, state } }: { campaign: LiveCampaign }): ReactNode {
  const { id, repo, mode } = summary;
  const [discarding, setDiscarding] = useState(false);
  const hintDialog = useDialog('hint');
  const draft = useDraft(hintKey(id), '');
  const { value: hint, set: setHint } = draft;
  const action = useAction();
  const hinting = useAction();
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap gap-2">
        <ResumeButton campaign={summary} action={action} />
        <RemedyButton remedy={state.advice.button} />
        <Button icon={Lightbulb} onClick={hintDialog.open}>
          Resume with a hint
        </Button>
        <MendResearchButton state={state} />
        <Button icon={MessagesSquare} onClick={() => action.run(() => startConversation(repo, { campaign: id }))}>
          Discuss in copilot
        </Button>
        <Button
          icon={GitPullRequestArrow}
          disabled={state.commits.length === 0}
          onClick={() => selectCampaign(repo, id, 'review')}
        >
          Review the finished part
        </Button>
        <Button icon={Trash2} onClick={() => setDiscarding(true)}>
          Discard
        </Button>
      </div>
      <Alert problem={action.problem} />
      {discarding && <DiscardDialog id={id} onClose={() => setDiscarding(false)} />}
      {hintDialog.isOpen && (
        <Modal
          title="Resume with a hint"
          submit="Resume"
          action={hinting}
          disabled={!hint.trim()}
          onSubmit={() => startCampaign({ repo, mode, id, hint })}
          draft={draft}
          onClose={hintDialog.close}
        >
          <Field
            label="What should the agent know?"
            hint="It gets this with its next prompt, and the failure counts start from zero."
          >
            <textarea
              rows={5}
              value={hint}
              onChange={({ target }) => setHint(target.value)}
              className="control resize-none"
            />
          </Field>
        </Modal>
      )}
    </div>
  );
}

/** A report's `##` sections by title, without the closing line of terminal commands, which buttons replace here. */
function sectionsOf(report: string): Map<string, string> {
  const parts = report
    .replace(/^To go on: .*\n?$(?![\s\S])/m, '')
    .split(/^## (.*)$/m)
    .slice(1);
  return new Map(
    parts.flatMap((title, index) =>
      index % 2 === 0 && title !== 'Next' ? [[title, parts[index + 1] ?? ''] as const] : [],
    ),
  );
}

export function ReportView({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { id, signal, status, report: path } = campaign.summary;
  const { data: report, error } = useSWR<string, Error>(['report', id, path, campaign.state.commits.length], () =>
    api.campaigns.report({ id }),
  );
  if (report === undefined && !error) return <Loading text="Reading the report…" />;
  const { reason, advice } = campaign.state;
  // The file is written for a terminal, and the ledger has its reason in the panel's words too.
  const sections = sectionsOf((report ?? '').replaceAll(escapeMarkdown(reason), () => escapeMarkdown(advice.message)));
  const details = [...sections].filter(([title]) => title !== 'Recommendation');
  return (
    <Page>
      {signal && (
        <div className="space-y-3">
          <h2 className="text-base font-semibold">{signalWords[signal]}</h2>
          <section aria-label="Recommendation" className="card flex flex-wrap items-center gap-x-6 gap-y-3 p-3.5">
            <div className="min-w-0 flex-1 basis-64">
              <Markdown text={sections.get('Recommendation') ?? advice.message} />
            </div>
            <Trend state={campaign.state} />
          </section>
          {status === 'gave_up' && <NextMoves campaign={campaign} />}
        </div>
      )}
      <Alert problem={error} />
      <ClosingChart state={campaign.state} />
      <BlockedHosts state={campaign.state} />
      {signal ? (
        <div className="divide-y">
          {details.map(([title, text]) => (
            <div key={title} className="py-1.5">
              <Disclosure summary={<span className="font-medium">{title}</span>} startOpen={title === 'Current task'}>
                <Markdown text={text} />
              </Disclosure>
            </div>
          ))}
        </div>
      ) : (
        details.map(([title, text]) => (
          <Section key={title} title={title}>
            <Markdown text={text} />
          </Section>
        ))
      )}
    </Page>
  );
}
