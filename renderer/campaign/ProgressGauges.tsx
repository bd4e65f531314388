import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { researchDefaults } from '#shared/autoresearch/defaults.ts';
import { sinceLastKeep } from '#shared/autoresearch/state.ts';
import { isUnfinished, laneAtEnd, type CampaignState } from '#shared/ledger/state.ts';
import { elapsedAt } from '#shared/ledger/summary.ts';
import { phaseOfGate } from '#shared/schemas/pack.ts';
import { formatDuration } from '#shared/text.ts';
import { spendWords } from '#shared/wording/campaign.ts';
import { Activities } from '../ui/Activities.tsx';
import { Meter, ToneMark, type Tone } from '../ui/marks.tsx';
import { useNow } from '../ui/use-now.ts';
import type { LiveCampaign } from '../state/live-campaign.ts';

function currentPhase({ lanes: [{ open, cursor }], waitingAt, receipts, start: { pack } }: CampaignState): number {
  // Not every step of a task has a gate, and all are in one phase.
  const taskGate = cursor && 'green';
  const gate = open?.type === 'gate_started' ? open.gate : (waitingAt ?? taskGate ?? receipts.at(-1)?.gate);
  // The same gate measures the baseline in the first phase, and the result in the last.
  const subject = open?.type === 'gate_started' ? open.subject : receipts.at(-1)?.subject;
  const ofGate = phaseOfGate(pack, gate === 'measure' && !Number(subject) ? (subject ?? '') : (gate ?? ''));
  const ofTurn = open?.type === 'turn_started' && pack.phases.find(({ name }) => name === open.step)?.name;
  return Math.max(
    0,
    pack.phases.findIndex(({ name }) => name === (ofTurn || ofGate)),
  );
}

/** Null while no agent has work in hand. The time that gates take does not count. */
function longestWithoutProgress({ lanes }: CampaignState, now: number): number | null {
  const times = lanes.flatMap(({ open, cursor, attempt, workedMs, failcount }) => {
    const turnMs = open?.type === 'turn_started' ? Math.max(0, now - Date.parse(open.at)) : null;
    const hasWork = turnMs !== null || cursor !== null || attempt.step !== 'hypothesize';
    return hasWork ? workedMs + (turnMs ?? 0) - failcount.progressAt : [];
  });
  return times.length > 0 ? Math.max(...times) : null;
}

function Gauge({
  label,
  value,
  used,
  calm,
}: {
  label: string;
  value: string;
  used: number;
  calm?: boolean;
}): ReactNode {
  return (
    <div
      role="meter"
      aria-label={label}
      aria-valuenow={Math.round(Math.min(1, used) * 100)}
      aria-valuetext={value}
      className="space-y-1"
    >
      <div className="flex flex-wrap justify-between gap-x-2 text-xs">
        <span className="text-soft">{label}</span>
        <span className="font-medium tabular-nums">{value}</span>
      </div>
      <Meter value={used} colour={calm || used <= 0.6 ? 'bg-accent' : used < 1 ? 'bg-warn' : 'bg-bad'} />
    </div>
  );
}

/** The pack's phases, the three failcount gauges, time and spend. */
export function ProgressGauges({ campaign: { state, summary } }: { campaign: LiveCampaign }): ReactNode {
  const { settings, start, research } = state;
  const running = summary.status === 'running';
  // While several lanes work, each gauge shows the one that is nearest its limit.
  const failcounts = (running ? state.lanes : [laneAtEnd(state)]).map(({ failcount }) => failcount);
  const now = useNow(running);
  const idleMs = running ? longestWithoutProgress(state, now) : null;
  const {
    red_phase_threshold: mostRed,
    green_phase_threshold: mostGreen,
    no_progress_minutes: minutes,
  } = settings.failcount;
  const { experiments, plateau } = research.spec ?? researchDefaults;
  const counts: [label: string, count: number, most: number, isLimit: boolean][] =
    start.mode === 'autoresearch' && !state.lanes[0].cursor
      ? [
          ['Experiments', research.settled, experiments, false],
          ['Since the last keep', sinceLastKeep(research), plateau, false],
        ]
      : [
          ['Red failures', Math.max(...failcounts.map(({ red }) => red)), mostRed, true],
          ['Green failures', Math.max(...failcounts.map(({ green }) => green)), mostGreen, true],
        ];
  const shown = counts.filter(([, , , isLimit]) => !isLimit || isUnfinished(summary.status));
  const phase = summary.status === 'ready' || summary.status === 'merged' ? Infinity : currentPhase(state);
  const toneOf = (index: number): Tone =>
    index < phase
      ? 'good'
      : index > phase
        ? 'open'
        : running
          ? 'working'
          : summary.status === 'gave_up'
            ? 'bad'
            : 'open';
  return (
    <div className="space-y-2.5 border-b px-5 py-3">
      <div className="flex flex-wrap items-center justify-between gap-x-4">
        <ol aria-label="Phases" className="flex flex-wrap items-center gap-x-2">
          {start.pack.phases.map(({ name }, index) => (
            <li
              key={name}
              aria-current={index === phase && 'step'}
              className={`flex items-center gap-1.5 capitalize ${index === phase ? 'font-medium' : 'text-soft'}`}
            >
              {index > 0 && <ChevronRight aria-hidden size={12} className="text-soft" />}
              <ToneMark tone={toneOf(index)} /> {name}
            </li>
          ))}
        </ol>
        <p className="text-xs text-soft tabular-nums" title={`Who pays: ${state.agent.payer}`}>
          {formatDuration(elapsedAt(summary, now))} · {spendWords(state.spend)}
        </p>
      </div>
      <div className="grid gap-x-5 gap-y-2 empty:hidden md:grid-cols-3">
        {shown.map(([label, count, most, isLimit]) => (
          <Gauge key={label} label={label} value={`${count} of ${most}`} used={count / most} calm={!isLimit} />
        ))}
        {idleMs !== null && (
          <Gauge
            label="Agent without progress"
            value={`${formatDuration(idleMs)} of ${minutes} min`}
            used={idleMs / (minutes * 60_000)}
          />
        )}
      </div>
      {running && (
        <div role="group" aria-label="Running now" className="min-h-4">
          <Activities running={summary.running} now={now} />
        </div>
      )}
    </div>
  );
}
