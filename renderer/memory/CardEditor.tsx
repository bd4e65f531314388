import { useState, type ReactNode } from 'react';
import type { KnowledgeCard } from '#shared/schemas/knowledge.ts';
import { limits } from '#shared/limits.ts';
import { api } from '../api/client.ts';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';
import { changing, showKnowledge } from './store.ts';

/** `card` is as it was when editing began, so that a save cannot overwrite a later edit of the file. Null is a new one. */
export function CardEditor({
  repo,
  card,
  onClose,
}: {
  repo: string;
  card: KnowledgeCard | null;
  onClose: () => void;
}): ReactNode {
  const [title, setTitle] = useState(card?.title ?? '');
  const [body, setBody] = useState(card?.body ?? '');
  const [tags, setTags] = useState(card?.tags.join(', ') ?? '');
  const action = useAction();
  const save = async (): Promise<void> => {
    const wording = { title, body, tags: tags.split(',').filter((tag) => tag.trim()) };
    const saving = card
      ? api.memory.editCard({ repo, file: card.file, version: card.version, wording })
      : api.memory.addCard({ repo, wording });
    showKnowledge(repo, { kind: 'card', file: (await changing(repo, saving)).file });
  };
  return (
    <Modal
      title={card ? 'Edit card' : 'New card'}
      submit="Save"
      action={action}
      disabled={!title.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Title">
        <input
          value={title}
          maxLength={limits.cardTitleChars}
          onChange={({ target }) => setTitle(target.value)}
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
          onChange={({ target }) => setBody(target.value)}
          className="control resize-none"
        />
      </Field>
      <Field label="Tags" hint="With commas between them. They help a card to be briefed for the right task.">
        <input value={tags} onChange={({ target }) => setTags(target.value)} className="control" />
      </Field>
    </Modal>
  );
}
