import { useState, type ReactNode } from 'react';
import { api } from '../api.ts';
import { startCampaign } from '../autodev/store.ts';
import { Button } from '../ui/Button.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { DiscardDialog } from './HeaderActions.tsx';
import type { LiveCampaign } from './store.ts';

export function Approval({ campaign: { state } }: { campaign: LiveCampaign }): ReactNode {
  const { id, repo } = state.start;
  const { goal, track } = state.autodev;
  const draft = goal && track ? track.plan : undefined;
  const [plan, setPlan] = useState(draft);
  const [discarding, setDiscarding] = useState(false);
  const action = useAction();
  const approve = async (): Promise<void> => {
    await api.campaigns.approve({ id, plan: plan === draft ? undefined : plan });
    await startCampaign({ repo, id });
  };
  return (
    <div className="mx-auto flex min-h-0 w-full max-w-3xl flex-1 flex-col gap-3 p-5">
      <div>
        <h2 className="text-[15px] font-semibold">
          {draft ? 'The agent has drafted a plan' : 'This needs your approval'}
        </h2>
        <p className="text-soft">
          {draft ? 'Edit it as you like. Each top-level box becomes one task and one commit.' : state.reason}
        </p>
      </div>
      {draft && (
        <textarea
          aria-label="Plan"
          value={plan}
          onChange={({ target }) => setPlan(target.value)}
          className="control flex-1 resize-none p-3 leading-6"
        />
      )}
      <Alert problem={action.problem} />
      <div className="flex gap-2">
        <Button look="primary" busy={action.busy} onClick={() => action.run(approve)}>
          Approve and start
        </Button>
        <Button onClick={() => setDiscarding(true)}>Discard</Button>
      </div>
      {discarding && <DiscardDialog id={id} onClose={() => setDiscarding(false)} />}
    </div>
  );
}
