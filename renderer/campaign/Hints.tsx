import type { ReactNode } from 'react';
import { unseenHints } from '#shared/ledger/lane.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { api } from '../api/client.ts';
import { useDraft } from '../state/drafts.ts';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { hintKey, post, useOutbox } from '../state/outbox.ts';
import { Button } from '../ui/Button.tsx';
import { Composer } from '../ui/Composer.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

/** Says so when a campaign has finished without a hint that it was sent. */
export function UnseenHints({ campaign: { state, summary } }: { campaign: LiveCampaign }): ReactNode {
  const { id, status } = summary;
  const action = useAction();
  const hints = unseenHints(state);
  if (status !== 'ready' || hints.length === 0) return null;
  const several = hints.length > 1;
  return (
    <section aria-label="Unseen hints" className="space-y-2 border-b bg-side px-5 py-2">
      <div className="flex items-start gap-2">
        <ToneMark tone="warning" />
        <div tabIndex={0} className="max-h-24 min-w-0 flex-1 overflow-y-auto wrap-anywhere">
          <p>The agent never saw {several ? 'these hints' : 'this hint'}, since its last turn had already begun.</p>
          {hints.map(({ seq, text }) => (
            <p key={seq} className="whitespace-pre-line text-soft">
              {text}
            </p>
          ))}
        </div>
        <Button busy={action.busy} onClick={() => action.run(() => api.review.sendBackHints({ id }))}>
          {several ? 'Send them as tasks' : 'Send it as a task'}
        </Button>
      </div>
      <Alert problem={action.problem} />
    </section>
  );
}

/** A line for a hint, under those that are on their way. It outlasts the campaign's work while it holds text. */
export function HintLine({ campaign: { state, summary } }: { campaign: LiveCampaign }): ReactNode {
  const { id, status } = summary;
  const { changed } = useDraft(hintKey(id), '');
  const unsent = useOutbox().filter((request) => request.id === id && request.hint);
  const isOpen = isUnfinished(status);
  if (!isOpen && !(changed && status === 'ready')) return null;
  const lines = [
    ...(isOpen ? state.hints.map(({ text }) => `For the next turn: ${text}`) : []),
    ...unsent.map(({ hint }) => `Not delivered yet: ${hint}`),
  ];
  const send = async (text: string): Promise<void> => {
    if (text.length > limits.hintChars)
      throw new Error(`A hint can have up to ${limits.hintChars.toLocaleString('en')} characters. Shorten it.`);
    post(state, text);
  };
  return (
    <div className="space-y-1.5 px-4 pb-3">
      {lines.map((line, index) => (
        <p key={index} className="truncate text-xs text-soft">
          {line}
        </p>
      ))}
      <Composer label="Send a hint for the next turn" draftKey={hintKey(id)} onSend={send} />
    </div>
  );
}
