import { Play } from 'lucide-react';
import { Fragment, useState, type ReactNode } from 'react';
import useSWR from 'swr';
import type { Campaign } from '#shared/campaign.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { openTasks, type TrackListing } from '#shared/track.ts';
import { statusWords } from '#shared/wording.ts';
import { api } from '../api.ts';
import { useAgentSetup } from '../setup/store.ts';
import { goTo } from '../shell/store.ts';
import { Button } from '../ui/Button.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Chip, ProofMark, ToneMark } from '../ui/marks.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { StartSeveral, useStartableTracks } from './StartSeveral.tsx';
import { selectCampaign, selectTrack, startCampaign } from './store.ts';

function Terms({ repo }: { repo: string }): ReactNode {
  const { data: agent } = useAgentSetup(repo);
  const { data: setup, error } = useSWR(['setup', repo], () => api.projects.setup({ repo }));
  const settings = <Button onClick={() => goTo('settings')}>Settings</Button>;
  if (error || agent?.problem)
    return (
      <Alert problem={(error as Error | undefined) ?? { message: 'No model is set up for the agent yet.' }}>
        {settings}
      </Alert>
    );
  const { hours, usd } = setup?.settings.limits ?? {};
  const terms: [string, ReactNode][] = [
    ['Agent', agent && [agent.agent, agent.model].filter(Boolean).join(' on ')],
    ['Who pays', agent?.payer],
    ['Starts from', setup && <code key="base">{setup.base}</code>],
    [
      'Judged by',
      setup &&
        (setup.commands.test ? (
          <code key="test" title={setup.commands.test}>
            {setup.commands.test.replace(/^NODE_OPTIONS=".*" /, '')}
          </code>
        ) : (
          'No test command yet'
        )),
    ],
    ...(setup?.settings.quick_test
      ? [['Task by task', <code key="quick">{setup.settings.quick_test}</code>] satisfies [string, ReactNode]]
      : []),
    ['Stops after', hours && [plural(hours, 'hour'), usd && `$${usd}`, 'when stuck'].filter(Boolean).join(', or ')],
  ];
  return (
    <dl className="card grid grid-cols-[auto_1fr] gap-x-6 gap-y-1 px-3.5 py-3">
      {terms.map(([term, value]) => (
        <Fragment key={term}>
          <dt className="text-soft">{term}</dt>
          <dd className="truncate">{value ?? '…'}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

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
  const [choosing, setChoosing] = useState(false);
  const choose = (): void => {
    // A track that is only suggested would give way to the first campaign, and take the dialog with it.
    selectTrack(repo, path);
    setChoosing(true);
  };
  const open = openTasks(tasks).length;
  const unfinished = campaign && isUnfinished(campaign.status);
  return (
    <>
      <PaneHeader title={name} detail={<code className="truncate">{path}</code>}>
        {campaign && (unfinished || campaign.status === 'ready') && (
          <Button look={unfinished ? 'primary' : 'plain'} onClick={() => selectCampaign(repo, campaign.id)}>
            {statusWords[campaign.status]}: open
          </Button>
        )}
        {others.length > 0 && <Button onClick={choose}>Start several…</Button>}
        {!unfinished && (
          <Button
            look="primary"
            icon={Play}
            busy={action.busy}
            disabled={open === 0}
            onClick={() => action.run(() => startCampaign({ repo, track: path }))}
          >
            Start
          </Button>
        )}
      </PaneHeader>
      {choosing && <StartSeveral repo={repo} first={path} onClose={() => setChoosing(false)} />}
      <Page>
        <Alert problem={problem ? { message: problem } : action.problem} />
        <Terms repo={repo} />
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
                  {done ? <ToneMark tone="good" /> : manual ? <ProofMark proof="manual" /> : <ToneMark tone="open" />}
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
