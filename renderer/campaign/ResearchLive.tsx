import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatScore, verdictWords } from '#shared/wording/research.ts';
import { BlockedHosts } from './BlockedHosts.tsx';
import { FeedPane } from './FeedPane.tsx';
import { setDetails, useDetail } from '../state/address.ts';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { TaskList } from './TaskList.tsx';
import { GateList } from '../gates/GateList.tsx';
import { Button } from '../ui/Button.tsx';
import { ListRow, Section } from '../ui/layout.tsx';
import { Chart, VerdictMark } from '../experiments/Chart.tsx';
import { ExperimentDetail } from '../experiments/ExperimentDetail.tsx';

/** The chart, over the experiments and either the feeds or the experiment that was chosen. */
export function ResearchLive({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state } = campaign;
  const { experiments, spec } = state.research;
  const chosen = useDetail('experiment') ?? null;
  const setChosen = (id: string | null): void => setDetails({ experiment: id ?? undefined });
  const experiment = experiments.find(({ id }) => id === chosen);
  return (
    <>
      <Chart
        state={state}
        chosen={chosen}
        onChoose={setChosen}
        className="h-[31vh] max-h-80 max-md:min-h-64 shrink-0 border-b px-5 pt-2"
      />
      <div className="split">
        <div tabIndex={0} className="min-w-0 space-y-5 overflow-y-auto py-3 md:border-r pr-3 pl-5">
          {state.work.tasks.length > 0 && (
            <Section title="Tasks">
              <TaskList campaign={campaign} />
            </Section>
          )}
          <BlockedHosts state={state} />
          <Section title="Experiments">
            {experiments.length === 0 && (
              <p className="text-soft">
                {state.verdicts.noise?.reason ?? 'The first one starts once the baseline’s noise is known.'}
              </p>
            )}
            <div className="-ml-2">
              {experiments.toReversed().map(({ id, hypothesis, judged }) => (
                <ListRow
                  key={id}
                  mark={<VerdictMark kind={judged?.verdict ?? 'open'} />}
                  title={`${id}. ${hypothesis || 'No hypothesis'}`}
                  detail={[
                    judged ? verdictWords[judged.verdict] : 'Not judged yet',
                    judged?.verdict === 'keep' && !judged.confirmed && 'unconfirmed',
                    typeof judged?.value === 'number' && `${spec?.metric} ${formatScore(judged.value, 4)}`,
                  ]
                    .filter(Boolean)
                    .join(' · ')}
                  selected={id === chosen}
                  onClick={() => setChosen(id === chosen ? null : id)}
                />
              ))}
            </div>
          </Section>
          <GateList campaign={campaign} />
        </div>
        {experiment ? (
          <section
            key={experiment.id}
            aria-label={`Experiment ${experiment.id}`}
            tabIndex={0}
            className="min-w-0 overflow-y-auto px-4 pb-3"
          >
            <div className="flex items-center justify-between py-2">
              <h2 className="font-semibold">Experiment {experiment.id}</h2>
              <Button look="quiet" icon={X} aria-label="Back to the feed" onClick={() => setChosen(null)} />
            </div>
            <ExperimentDetail state={state} experiment={experiment} withPatch />
          </section>
        ) : (
          <FeedPane campaign={campaign} />
        )}
      </div>
    </>
  );
}
