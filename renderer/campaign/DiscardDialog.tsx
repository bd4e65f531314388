import type { ReactNode } from 'react';
import { recoveryWords } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { useCampaigns } from '../state/campaigns.ts';
import { Modal } from '../ui/Modal.tsx';
import { Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

export function DiscardDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const action = useAction();
  const campaign = useCampaigns().campaigns.find((it) => it.id === id);
  return (
    <Modal
      title="Discard this campaign?"
      submit="Discard"
      action={action}
      onSubmit={() => api.campaigns.discard({ id })}
      onClose={onClose}
    >
      <p className="wrap-anywhere text-soft">
        Your checkout does not change, and the track can be started afresh. The work stays in your repository.{' '}
        {campaign && <Sentence text={recoveryWords(campaign)} />}
      </p>
    </Modal>
  );
}
