import { useCallback, type ReactNode } from 'react';
import type { Lane } from '#shared/ledger/lane.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { describeRow, describeStep, describeSubject, placeOfPrompt } from '#shared/wording/narration.ts';
import { api } from '../api/client.ts';
import { TranscriptItems } from '../transcript/TranscriptItems.tsx';
import { useTranscript } from '../transcript/use-transcript.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { AutoScroll } from '../ui/AutoScroll.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';
import { GateOutput, ReceiptLine } from '../gates/Evidence.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

function renderPrompt(text: string, mode: Campaign['mode']): ReactNode {
  const { step, task, attempt } = placeOfPrompt(text);
  const title = `${describeSubject(step, task, mode) ?? 'Goal'}: ${describeStep(step)}${attempt === 1 ? '' : `, attempt ${attempt}`}`;
  return (
    <div className="pt-2">
      <Disclosure summary={<span className="text-xs leading-5 font-medium text-accent">{title}</span>}>
        <p className="text-xs wrap-anywhere whitespace-pre-wrap text-soft">{text}</p>
      </Disclosure>
    </div>
  );
}

interface Props {
  campaign: LiveCampaign;
  lane: Lane;
}

function RunningGate({ campaign: { summary }, lane }: Props): ReactNode {
  const running = summary.running.find((it) => it.lane === lane.id);
  if (!running?.output) return null;
  return (
    <div className="space-y-1.5 pt-2">
      <p className="flex gap-2 font-medium">
        <ToneMark tone="working" /> {running.text}
      </p>
      <GateOutput key={running.output} id={summary.id} name={running.output} />
    </div>
  );
}

export function AgentFeed({ campaign, lane }: Props): ReactNode {
  const { id, mode, status } = campaign.summary;
  const render = useCallback((text: string) => renderPrompt(text, mode), [mode]);
  const transcript = useTranscript(id, (offset) => api.campaigns.transcript({ id, offset, lane: lane.id }), 60_000);
  return (
    <AutoScroll label="The agent’s messages and tool calls" className="flex-1">
      <div className="px-4 pb-3">
        {transcript.items.length === 0 && (
          <p className="py-2 text-soft">
            {lane.id > 0
              ? 'This lane starts once there is work that can run beside the others.'
              : 'The agent starts once the project’s tests have had their first run.'}
          </p>
        )}
        <TranscriptItems
          transcript={transcript}
          root={lane.workspace}
          live={status === 'running'}
          plainAbove={6000}
          renderPrompt={render}
        />
        <RunningGate campaign={campaign} lane={lane} />
      </div>
    </AutoScroll>
  );
}

export function GateFeed({ campaign, lane }: Props): ReactNode {
  return (
    <AutoScroll label="What Belay did" className="flex-1">
      <div className="space-y-1 px-4 py-2">
        {campaign.recentRows.map((row) => {
          const { tone = 'plain', text = '' } = describeRow(row, campaign.summary.mode) ?? {};
          return row.type === 'receipt' ? (
            <ReceiptLine key={row.seq} id={campaign.summary.id} receipt={row} text={text} />
          ) : (
            <p
              key={row.seq}
              title={new Date(row.at).toLocaleString()}
              className={`flex gap-2 py-0.5 ${tone === 'plain' ? 'text-soft' : ''}`}
            >
              <ToneMark tone={tone} />
              <span className="min-w-0 wrap-anywhere">
                <Sentence text={text} />
              </span>
            </p>
          );
        })}
        <RunningGate campaign={campaign} lane={lane} />
      </div>
    </AutoScroll>
  );
}
