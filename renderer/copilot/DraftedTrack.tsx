import { ListPlus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Conversation } from '#shared/api/copilot.ts';
import { slug } from '#shared/text.ts';
import { api } from '../api/client.ts';
import { useDialog, watchForLeaving } from '../state/address.ts';
import { useDraft } from '../state/drafts.ts';
import { reportFailure } from '../state/shell.ts';
import { selectTrack, useTracks } from '../state/tracks.ts';
import { Button } from '../ui/Button.tsx';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';

interface Props {
  repo: string;
  id: string;
  plan: NonNullable<Conversation['plan']>;
}

/** The plan that a conversation was written up as. It is offered until it is saved or discarded. */
export function DraftedTrack({ repo, id, plan: { text, at } }: Props): ReactNode {
  const dialog = useDialog('save-track');
  const draft = useDraft(`track ${id} ${at}`, {
    name: slug(/^#+ (.*)/m.exec(text)?.[1]?.toLowerCase() ?? ''),
    plan: text,
  });
  const { name, plan } = draft.value;
  const { mutate } = useTracks(repo);
  const action = useAction();
  const discard = (): Promise<void> => api.copilot.discardPlan({ repo, id }).then(draft.discard);
  const save = async (): Promise<void> => {
    const stayed = watchForLeaving();
    const { path } = await api.projects.saveTrack({ repo, name, plan });
    await mutate();
    if (stayed()) selectTrack(repo, path);
    await discard();
  };
  return (
    <section aria-label="Drafted track" className="card flex items-center gap-2 py-1.5 pr-1.5 pl-3">
      <ListPlus aria-hidden size={14} className="shrink-0 text-soft" />
      <p className="min-w-0 flex-1 truncate">
        <span className="font-medium">{name}</span> is drafted, and not saved yet.
      </p>
      <Button onClick={dialog.open}>Read and save…</Button>
      <Button look="quiet" onClick={() => reportFailure(discard())}>
        Discard
      </Button>
      {dialog.isOpen && (
        <Modal
          title="Save as a track"
          submit="Save"
          action={action}
          draft={draft}
          disabled={!name.trim()}
          onSubmit={save}
          onClose={dialog.close}
        >
          <Field label="Name" hint={`It is written to specs/${slug(name.toLowerCase())}/tasks.md in your checkout.`}>
            <input
              value={name}
              onChange={({ target }) => draft.set({ name: target.value, plan })}
              className="control"
            />
          </Field>
          <Field label="Plan">
            <textarea
              rows={10}
              value={plan}
              onChange={({ target }) => draft.set({ name, plan: target.value })}
              className="control resize-none"
            />
          </Field>
        </Modal>
      )}
    </section>
  );
}
