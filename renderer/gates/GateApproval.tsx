import type { ReactNode } from 'react';
import { api } from '../api/client.ts';
import { selectCampaign, startCampaign } from '../state/selection.ts';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { Button } from '../ui/Button.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

/** A project's human gate, asked above the evidence that a person needs to answer it. */
export function GateApproval({ campaign: { state } }: { campaign: LiveCampaign }): ReactNode {
  const { id, repo, mode } = state.start;
  const action = useAction();
  const approve = (): Promise<void> => startCampaign({ repo, mode, id }, () => api.campaigns.approve({ id }));
  return (
    <section aria-label="Approval" className="space-y-2 border-b bg-side px-5 py-2">
      <div className="flex flex-wrap items-center gap-2">
        <p tabIndex={0} className="max-h-24 min-w-0 flex-1 basis-52 overflow-y-auto wrap-anywhere">
          <span className="font-medium">{state.waitingAt}:</span> {state.reason}
        </p>
        {state.commits.length > 0 && (
          <Button onClick={() => selectCampaign(repo, id, 'review')}>See the changes</Button>
        )}
        <Button look="primary" busy={action.busy} onClick={() => action.run(approve)}>
          Approve and go on
        </Button>
      </div>
      <Alert problem={action.problem} />
    </section>
  );
}
