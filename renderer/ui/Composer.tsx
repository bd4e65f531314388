import { ArrowUp, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { readDraft, useDraft } from '../state/drafts.ts';
import { Button } from './Button.tsx';
import { Alert } from './states.tsx';
import { useAction } from './use-action.ts';

interface Props {
  label: string;
  draftKey: string;
  /** The text stays in the input until this resolves. */
  onSend: (text: string) => Promise<unknown>;
  /** Set while an answer is on its way. */
  onCancel?: () => void;
  rows?: number;
  autoFocus?: boolean;
  children?: ReactNode;
}

export function Composer({ label, draftKey, onSend, onCancel, rows = 1, autoFocus, children }: Props): ReactNode {
  const { value: text, set: setText } = useDraft(draftKey, '');
  const action = useAction();
  const send = (): void => {
    if (onCancel || action.busy || !text.trim()) return;
    action.run(async () => {
      await onSend(text);
      // Whatever has been typed since stays.
      const now = readDraft<string>(draftKey) ?? '';
      if (now.startsWith(text)) setText(now.slice(text.length));
    });
  };
  return (
    <div className="space-y-2">
      <Alert problem={action.problem} />
      <div className="card flex items-end gap-2 p-1.5 focus-within:border-accent">
        <textarea
          aria-label={label}
          placeholder={label}
          autoFocus={autoFocus}
          value={text}
          style={{ minHeight: rows * 20 + 8 }}
          className="field-sizing-content max-h-40 min-w-0 flex-1 resize-none px-1.5 py-1 outline-none placeholder:text-soft"
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Escape') onCancel?.();
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        {children}
        {onCancel ? (
          <Button icon={Square} aria-label="Cancel" onClick={onCancel} />
        ) : (
          <Button
            look="primary"
            icon={ArrowUp}
            aria-label="Send"
            busy={action.busy}
            disabled={!text.trim()}
            onClick={send}
          />
        )}
      </div>
    </div>
  );
}
