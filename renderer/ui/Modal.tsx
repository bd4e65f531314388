import { Dialog } from '@base-ui/react/dialog';
import { useRef, type ReactNode } from 'react';
import type { Draft } from '../state/drafts.ts';
import { Button } from './Button.tsx';
import { Alert } from './states.tsx';
import type { Action } from './use-action.ts';

export function Overlay({
  onClose,
  children,
  label,
}: {
  onClose: () => void;
  label?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Dialog.Root open onOpenChange={(open) => open || onClose()} disablePointerDismissal={label === undefined}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-40 bg-black/30" />
        <Dialog.Popup
          aria-label={label}
          className="popup fixed top-[9vh] left-1/2 z-50 flex max-h-[84vh] w-150 max-w-[96vw] -translate-x-1/2 flex-col"
        >
          {children}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface Props {
  title: string;
  submit: string;
  action: Action;
  disabled?: boolean;
  /** What has been typed. Closing keeps it, and it is discarded when the work has succeeded. */
  draft?: Pick<Draft<unknown>, 'changed' | 'discard'>;
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A form in a dialog. It closes when its work has succeeded, and shows why if that fails. */
export function Modal({ title, submit, action, disabled, draft, onSubmit, onClose, children }: Props): ReactNode {
  const closed = useRef(false);
  // Closes at most once: when the form's work ends, another dialog may be open, which a second call would close.
  const close = (): void => {
    if (!closed.current) onClose();
    closed.current = true;
  };
  return (
    <Overlay onClose={close}>
      <form
        className="flex min-h-0 flex-col"
        onSubmit={(event) => {
          event.preventDefault();
          action.run(() => onSubmit().then(draft?.discard).then(close));
        }}
      >
        <Dialog.Title className="px-5 pt-4 text-title font-semibold">{title}</Dialog.Title>
        <div className="space-y-3 overflow-y-auto px-5 py-3">{children}</div>
        <div className="space-y-3 px-5 pb-4">
          <Alert problem={action.problem} />
          <div className="flex justify-end gap-2">
            {draft?.changed && !action.busy && (
              <Button look="quiet" className="mr-auto" onClick={draft.discard}>
                Discard what I typed
              </Button>
            )}
            <Button onClick={close}>{action.busy || draft?.changed ? 'Close' : 'Cancel'}</Button>
            <Button type="submit" look="primary" busy={action.busy} disabled={disabled}>
              {submit}
            </Button>
          </div>
        </div>
      </form>
    </Overlay>
  );
}
