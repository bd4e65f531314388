import { useState, type ReactNode } from 'react';
import useSWR from 'swr';
import { api } from '../api/client.ts';
import { LoggedPatch } from '../experiments/ExperimentDetail.tsx';
import { OutlookFigures } from '../experiments/Outlook.tsx';
import { IssueNotice } from '../forge/IssueNotice.tsx';
import { startCampaign } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { DiscardDialog } from './DiscardDialog.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';

const drafts = new Map([
  [
    'plan-approval',
    {
      title: 'The agent has drafted a plan',
      text: 'Edit it as you like. Each top-level box becomes one task and one commit.',
      label: 'Plan',
    },
  ],
  [
    'benchmark-approval',
    {
      title: 'The agent has drafted a benchmark',
      text: 'Every experiment will be judged by it, so check that it measures what you care about.',
      label: 'Benchmark settings',
    },
  ],
]);

export function Approval({ campaign: { state } }: { campaign: LiveCampaign }): ReactNode {
  const { id, repo, mode } = state.start;
  const kind = drafts.get(state.waitingAt ?? '');
  const {
    data: draft,
    error,
    isLoading,
  } = useSWR<string, Error>(kind && ['draft', id, state.seq], () => api.campaigns.draft({ id }));
  const [edited, setEdited] = useState<string>();
  const [discarding, setDiscarding] = useState(false);
  const action = useAction();
  const approve = async (): Promise<void> => {
    await api.campaigns.approve({ id, plan: edited });
    await startCampaign({ repo, mode, id });
  };
  const outlook = kind && state.verdicts.noise?.facts.outlook;
  return (
    <div className="mx-auto flex min-h-0 w-full max-w-3xl flex-1 flex-col gap-3 p-5">
      <div>
        <h2 className="text-[15px] font-semibold">
          {kind && state.forge.issue
            ? `A plan for issue #${state.forge.issue.number}`
            : (kind?.title ?? 'This needs your approval')}
        </h2>
        <p className="text-soft">{kind?.text ?? state.reason}</p>
      </div>
      {kind && <IssueNotice state={state} />}
      {kind && (
        <div tabIndex={0} className="flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto">
          {outlook && <OutlookFigures outlook={outlook} metric={state.research.spec?.metric ?? ''} />}
          <textarea
            aria-label={kind.label}
            value={edited ?? draft ?? ''}
            readOnly={draft === undefined}
            onChange={({ target }) => setEdited(target.value)}
            className={`control resize-none p-3 leading-6 ${outlook ? 'h-56 shrink-0 font-mono text-xs' : 'flex-1'}`}
          />
          <LoggedPatch state={state} log={state.research.benchmarkPatch} />
        </div>
      )}
      <Alert problem={action.problem ?? error} />
      <div className="flex gap-2">
        <Button look="primary" busy={action.busy} disabled={isLoading} onClick={() => action.run(approve)}>
          Approve and start
        </Button>
        <Button onClick={() => setDiscarding(true)}>Discard</Button>
      </div>
      {discarding && <DiscardDialog id={id} onClose={() => setDiscarding(false)} />}
    </div>
  );
}
