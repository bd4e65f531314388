import { CornerLeftUp, Folder, FolderGit2, type LucideIcon } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import useSWR from 'swr';
import { api } from '../api/client.ts';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';

interface Props {
  /** Given when any folder will do. Without it, the folder must be in a git repository. */
  title?: string;
  /** The name of a folder that was dropped on the page. */
  dropped?: string;
  onClose: (path?: string) => void;
}

/** Chooses a folder on the computer that Belay runs on, which a browser's own picker cannot do. */
export function FolderDialog({ title, dropped, onClose }: Props): ReactNode {
  const [typed, setTyped] = useState('~/');
  const input = useRef<HTMLInputElement>(null);
  const action = useAction();
  const { data } = useSWR(['folders', typed], () => api.desktop.folders({ typed }), { keepPreviousData: true });
  const enter = (path: string): void => {
    setTyped(path);
    input.current?.focus();
  };
  // The project is opened here, so that an error about a mistyped path shows beside the input.
  const choose = async (): Promise<void> => {
    const { path } = await api.desktop.folders({ typed });
    onClose(title ? path : (await api.projects.open({ path })).path);
  };
  const hint = dropped
    ? `A browser does not tell a page where a dropped folder is. Find “${dropped}” on the computer that Belay runs on.`
    : 'On the computer that Belay runs on.';
  return (
    <Modal
      title={title ?? 'Open a git repository'}
      submit={title ? 'Choose' : 'Open'}
      action={action}
      onSubmit={choose}
      onClose={() => onClose()}
    >
      <Field label="Folder" hint={hint}>
        <input
          ref={input}
          autoFocus
          spellCheck={false}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          className="control font-mono text-xs"
        />
      </Field>
      <div role="group" aria-label="Folders" className="card h-56 overflow-y-auto p-1">
        {data?.parent && <Row icon={CornerLeftUp} name="Up one folder" onClick={() => enter(data.parent ?? '')} />}
        {data?.folders.map(({ name, path, repository }) => (
          <Row key={path} icon={repository ? FolderGit2 : Folder} name={name} onClick={() => enter(path)}>
            {repository && <span className="text-xs text-soft">repository</span>}
          </Row>
        ))}
        {data?.folders.length === 0 && <p className="px-2 py-1 text-soft">No folders here.</p>}
        {data?.cut && <p className="px-2 py-1 text-soft">There are more. Type the start of a name.</p>}
      </div>
    </Modal>
  );
}

interface RowProps {
  icon: LucideIcon;
  name: string;
  onClick: () => void;
  children?: ReactNode;
}

function Row({ icon: Icon, name, onClick, children }: RowProps): ReactNode {
  return (
    <button
      type="button"
      onClick={onClick}
      className="flex w-full items-center gap-2 rounded-md px-2 py-1 hover:bg-hover"
    >
      <Icon aria-hidden size={14} className="shrink-0 text-soft" />
      <span className="flex-1 truncate text-left">{name}</span>
      {children}
    </button>
  );
}
