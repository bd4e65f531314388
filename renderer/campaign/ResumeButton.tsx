import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Campaign } from '#shared/ledger/summary.ts';
import { startCampaign } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import type { Action } from '../ui/use-action.ts';

export function ResumeButton({
  campaign: { repo, id, mode },
  action,
}: {
  campaign: Campaign;
  action: Action;
}): ReactNode {
  return (
    <Button
      look="primary"
      icon={Play}
      busy={action.busy}
      onClick={() => action.run(() => startCampaign({ repo, id, mode }))}
    >
      Resume
    </Button>
  );
}
