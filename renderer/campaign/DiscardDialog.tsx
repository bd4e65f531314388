import type { ReactNode } from 'react';
import { api } from '../api/client.ts';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';

export function DiscardDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const action = useAction();
  return (
    <Modal
      title="Discard this campaign?"
      submit="Discard"
      action={action}
      onSubmit={() => api.campaigns.discard({ id })}
      onClose={onClose}
    >
      <p className="text-soft">
        Your checkout does not change, and the track can be started afresh. The work can be recovered from{' '}
        <code>refs/belay/{id}/</code> in your repository.
      </p>
    </Modal>
  );
}
