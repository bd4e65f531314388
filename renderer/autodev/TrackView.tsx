import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Campaign } from '#shared/ledger/summary.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { openTasks, type TrackListing } from '#shared/schemas/track.ts';
import { describeStatus } from '#shared/wording/campaign.ts';
import { StartSummary } from '../campaign/StartSummary.tsx';
import { TrackGraph } from '../graph/TaskGraph.tsx';
import { Button } from '../ui/Button.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Chip, ProofMark, ToneMark } from '../ui/marks.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { useDialog } from '../state/address.ts';
import { selectCampaign, startCampaign } from '../state/selection.ts';
import { StartSeveral, useStartableTracks } from './StartSeveral.tsx';

export function TrackView({
  repo,
  track,
  campaign,
}: {
  repo: string;
  track: TrackListing;
  campaign: Campaign | undefined;
}): ReactNode {
  const { name, path, tasks, problem } = track;
  const action = useAction();
  const others = useStartableTracks(repo).filter((it) => it.path !== path);
  const several = useDialog('start-several');
  const open = openTasks(tasks).length;
  const unfinished = campaign && isUnfinished(campaign.status);
  return (
    <>
      <PaneHeader title={name} detail={<code className="truncate">{path}</code>}>
        {campaign && (unfinished || campaign.status === 'ready') && (
          <Button look={unfinished ? 'primary' : 'plain'} onClick={() => selectCampaign(repo, campaign.id)}>
            {describeStatus(campaign)}: open
          </Button>
        )}
        {others.length > 0 && <Button onClick={several.open}>Start several…</Button>}
        {!unfinished && (
          <Button
            look="primary"
            icon={Play}
            busy={action.busy}
            disabled={open === 0}
            onClick={() => action.run(() => startCampaign({ repo, mode: 'autodev', track: path }))}
          >
            Start
          </Button>
        )}
      </PaneHeader>
      {several.isOpen && <StartSeveral repo={repo} first={path} onClose={several.close} />}
      <Page>
        <Alert problem={problem ? { message: problem } : action.problem} />
        <StartSummary repo={repo} />
        <TrackGraph tasks={tasks} campaign={unfinished || campaign?.status === 'ready' ? campaign.id : undefined} />
        <Section
          title={
            open === 0
              ? 'Nothing is left for the agent. Add or untick a task in the plan.'
              : `${plural(open, 'task')} for the agent`
          }
        >
          <ol className="card divide-y empty:hidden">
            {tasks.map(({ id, title, done, manual, section, text }, index) => (
              <li key={id} className="px-3.5 py-2">
                {section && index > 0 && section !== tasks[index - 1]?.section && (
                  <h3 className="heading pb-1.5">{section}</h3>
                )}
                <div className="flex gap-2.5">
                  {done ? (
                    <ToneMark tone="good" />
                  ) : manual ? (
                    <ProofMark task={{ proof: 'manual', evidence: null }} />
                  ) : (
                    <ToneMark tone="open" />
                  )}
                  <span className="shrink-0 text-soft tabular-nums">{id}</span>
                  <div className={`min-w-0 flex-1 wrap-anywhere ${done ? 'text-soft' : ''}`}>
                    <Sentence text={title} />
                    <p className="text-xs whitespace-pre-line text-soft">
                      {!done && (
                        <Sentence
                          text={text
                            .split('\n')
                            .slice(1, 7)
                            .join('\n')
                            .replace(/^\s*[-*+] (\[.?\] )?/gm, '')}
                        />
                      )}
                    </p>
                  </div>
                  {manual && (
                    <span>
                      <Chip>For a person</Chip>
                    </span>
                  )}
                </div>
              </li>
            ))}
          </ol>
        </Section>
      </Page>
    </>
  );
}
