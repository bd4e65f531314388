import { useState, type ReactNode } from 'react';
import { slug } from '#shared/text.ts';
import { api } from '../api/client.ts';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';
import { selectTrack, useTracks } from '../state/tracks.ts';

export function SaveTrack({ repo, draft, onClose }: { repo: string; draft: string; onClose: () => void }): ReactNode {
  const [name, setName] = useState(() => slug(/^#+ (.*)/m.exec(draft)?.[1]?.toLowerCase() ?? ''));
  const [plan, setPlan] = useState(draft);
  const { mutate } = useTracks(repo);
  const action = useAction();
  const save = async (): Promise<void> => {
    const { path } = await api.projects.saveTrack({ repo, name, plan });
    await mutate();
    selectTrack(repo, path);
  };
  return (
    <Modal
      title="Save as a track"
      submit="Save"
      action={action}
      disabled={!name.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Name" hint={`It is written to specs/${slug(name.toLowerCase())}/tasks.md in your checkout.`}>
        <input value={name} onChange={({ target }) => setName(target.value)} className="control" />
      </Field>
      <Field label="Plan">
        <textarea
          rows={10}
          value={plan}
          onChange={({ target }) => setPlan(target.value)}
          className="control resize-none"
        />
      </Field>
    </Modal>
  );
}
