import { useState, type ReactNode } from 'react';
import useSWR from 'swr';
import { api } from '../api/client.ts';
import { LoggedPatch } from '../experiments/ExperimentDetail.tsx';
import { OutlookFigures } from '../experiments/Outlook.tsx';
import { IssueNotice } from '../forge/IssueNotice.tsx';
import { useDraft } from '../state/drafts.ts';
import { startCampaign } from '../state/selection.ts';
import { reportFailure } from '../state/shell.ts';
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
    mutate,
  } = useSWR<string, Error>(kind && ['draft', id], () => api.campaigns.draft({ id }));
  const edit = useDraft<string | null>(`approval ${id}`, null);
  const edited = kind && edit.value !== draft ? edit.value : null;
  const [discarding, setDiscarding] = useState(false);
  const action = useAction();
  const approve = (): Promise<void> =>
    startCampaign({ repo, mode, id }, async () => {
      await api.campaigns.approve({ id, plan: edited ?? undefined });
      if (edited !== null) await mutate(edited, { revalidate: false });
      edit.discard();
    });
  const outlook = kind && state.verdicts.noise?.facts.outlook;
  return (
    <div className="mx-auto flex min-h-0 w-full max-w-3xl flex-1 flex-col gap-3 p-5">
      <div>
        <h2 className="text-title font-semibold">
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
            onChange={({ target }) => edit.set(target.value)}
            className={`control resize-none p-3 leading-6 ${outlook ? 'h-56 shrink-0 font-mono text-xs' : 'flex-1'}`}
          />
          {state.research.benchmarkOpen && (
            <div className="flex items-center gap-3">
              <p className="min-w-0 flex-1 text-soft">
                You can edit its code in the workspace. When you approve, Belay tests and commits that edit, and
                measures again.
              </p>
              <Button onClick={() => reportFailure(api.desktop.reveal({ id, what: 'workspace' }))}>
                Show the workspace
              </Button>
            </div>
          )}
          <LoggedPatch state={state} log={state.research.benchmarkPatch} />
        </div>
      )}
      <Alert problem={action.problem ?? error} />
      <div className="flex gap-2">
        <Button look="primary" busy={action.busy} disabled={isLoading} onClick={() => action.run(approve)}>
          Approve and start
        </Button>
        {edited !== null && <Button onClick={edit.discard}>Undo my edits</Button>}
        <Button onClick={() => setDiscarding(true)}>Discard</Button>
      </div>
      {discarding && <DiscardDialog id={id} onClose={() => setDiscarding(false)} />}
    </div>
  );
}
