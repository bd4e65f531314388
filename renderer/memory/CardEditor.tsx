import type { ReactNode } from 'react';
import type { KnowledgeCard } from '#shared/schemas/knowledge.ts';
import { limits } from '#shared/limits.ts';
import { api } from '../api/client.ts';
import { watchForLeaving } from '../state/address.ts';
import { useDraft } from '../state/drafts.ts';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';
import { changing, showKnowledge } from './store.ts';

/** A null `card` is a new one. */
export function CardEditor({
  repo,
  card,
  onClose,
}: {
  repo: string;
  card: KnowledgeCard | null;
  onClose: () => void;
}): ReactNode {
  const draft = useDraft(`card ${repo} ${card?.file ?? ''}`, {
    title: card?.title ?? '',
    body: card?.body ?? '',
    tags: card?.tags.join(', ') ?? '',
    // As it was when the typing began, so that a save cannot overwrite a later edit of the file unasked.
    version: card?.version,
  });
  const { title, body, tags, version } = draft.value;
  const change = (part: Partial<typeof draft.value>): void => draft.set({ ...draft.value, ...part });
  const isOutdated = version !== card?.version;
  const action = useAction();
  const save = async (): Promise<void> => {
    const stayed = watchForLeaving();
    const wording = { title, body, tags: tags.split(',').filter((tag) => tag.trim()) };
    const saving = card
      ? api.memory.editCard({ repo, file: card.file, version: card.version, wording })
      : api.memory.addCard({ repo, wording });
    const { file } = await changing(repo, saving);
    if (stayed()) showKnowledge(repo, { kind: 'card', file });
  };
  return (
    <Modal
      title={card ? 'Edit card' : 'New card'}
      submit={isOutdated && !action.busy ? 'Save over it' : 'Save'}
      draft={draft}
      action={action}
      disabled={!title.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      {isOutdated && !action.busy && (
        <p className="text-soft">
          This card has changed since you began to edit it. Discard what you typed to see how it is now.
        </p>
      )}
      <Field label="Title">
        <input
          value={title}
          maxLength={limits.cardTitleChars}
          onChange={({ target }) => change({ title: target.value })}
          placeholder="Amounts are whole cents, never floats"
          className="control"
        />
      </Field>
      <Field
        label="Text"
        hint={`Markdown. An agent is given the first ${limits.cardCharsInPrompt.toLocaleString('en')} characters.`}
      >
        <textarea
          rows={9}
          value={body}
          onChange={({ target }) => change({ body: target.value })}
          className="control resize-none"
        />
      </Field>
      <Field label="Tags" hint="With commas between them. They help a card to be briefed for the right task.">
        <input value={tags} onChange={({ target }) => change({ tags: target.value })} className="control" />
      </Field>
    </Modal>
  );
}
