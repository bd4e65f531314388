import { useState, type ReactNode } from 'react';
import type { Feedback } from '#shared/api/forge.ts';
import { plural } from '#shared/text.ts';
import { feedbackHeading } from '#shared/wording/forge.ts';
import { api } from '../api/client.ts';
import { selectCampaign } from '../state/selection.ts';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';

interface Props {
  repo: string;
  id: string;
  feedback: Feedback[];
  /** What was shown may no longer be what the forge has. */
  onStale: () => void;
  onClose: () => void;
}

/** Nothing is ticked to begin with, and each text is shown just as the agent would get it. */
export function FeedbackDialog({ repo, id, feedback, onStale, onClose }: Props): ReactNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const action = useAction();
  const keys = feedback.flatMap(({ key, sent }) => (ticked.includes(key) && !sent ? key : []));
  const send = async (): Promise<void> => {
    await api.forge.sendBack({ id, keys }).finally(onStale);
    selectCampaign(repo, id);
  };
  return (
    <Modal
      title="Comments and failed checks"
      submit={keys.length > 0 ? `Send back ${plural(keys.length, 'task')}` : 'Send back'}
      action={action}
      disabled={keys.length === 0}
      onSubmit={send}
      onClose={onClose}
    >
      <p className="text-soft">
        Each one that you tick becomes a task. Anyone who can comment there may have written it.
      </p>
      {feedback
        .toSorted((a, b) => Number(a.sent) - Number(b.sent))
        .map((it) => (
          <div key={it.key} className="card space-y-1 px-3 py-2">
            <label className="flex items-start gap-2 font-medium">
              <input
                type="checkbox"
                className="mt-[3px] accent-accent"
                disabled={it.sent}
                checked={it.sent || ticked.includes(it.key)}
                onChange={({ target }) =>
                  setTicked(target.checked ? [...ticked, it.key] : ticked.filter((key) => key !== it.key))
                }
              />
              <span className="min-w-0 flex-1 wrap-anywhere">{feedbackHeading(it)}</span>
              {it.sent && <span className="shrink-0 font-normal text-soft">Sent back</span>}
            </label>
            <p className={`pl-5 wrap-anywhere whitespace-pre-wrap ${it.kind === 'check' ? 'font-mono text-xs' : ''}`}>
              {it.text}
            </p>
          </div>
        ))}
    </Modal>
  );
}
