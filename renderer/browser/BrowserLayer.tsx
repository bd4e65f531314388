import { KeyRound, LoaderCircle, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useOutbox } from '../state/outbox.ts';
import { Button } from '../ui/Button.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Empty } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { FolderDialog } from './FolderDialog.tsx';
import { useBrowser } from '../api/browser/store.ts';
import './browser.css';

const floating =
  'popup fixed bottom-4 left-1/2 z-60 flex w-max max-w-[90vw] -translate-x-1/2 items-center gap-2 px-3 py-2';
const plainText = 'card block max-h-40 overflow-y-auto p-2 wrap-anywhere select-all';

function LinkDialog({ url, signIn, onClose }: { url: string; signIn?: boolean; onClose: () => void }): ReactNode {
  const { href, host, searchParams } = new URL(url);
  const port = signIn && /^http:\/\/[^/]+:(\d+)/.exec(searchParams.get('redirect_uri') ?? '')?.[1];
  const open = async (): Promise<unknown> => window.open(href, '_blank', 'noopener,noreferrer');
  return (
    <Modal title={`Open ${host} in a new tab?`} submit="Open" action={useAction()} onSubmit={open} onClose={onClose}>
      <code tabIndex={0} className={plainText}>
        {href}
      </code>
      {port && (
        <p className="text-soft">
          The sign-in comes back to port {port} of the computer that Belay runs on. Over SSH, forward that too, with{' '}
          <code>{`-L ${port}:127.0.0.1:${port}`}</code>.
        </p>
      )}
    </Modal>
  );
}

function PathDialog({ path, onClose }: { path: string; onClose: () => void }): ReactNode {
  const copy = (): Promise<void> => navigator.clipboard.writeText(path);
  return (
    <Modal title="Where it is" submit="Copy the path" action={useAction()} onSubmit={copy} onClose={onClose}>
      <p className="text-soft">On the computer that Belay runs on:</p>
      <code className={plainText}>{path}</code>
    </Modal>
  );
}

function Asking(): ReactNode {
  const asking = useBrowser((browser) => browser.asking);
  if (!asking) return null;
  const { question, close } = asking;
  if (question.about === 'folder') return <FolderDialog {...question} onClose={close} />;
  if (question.about === 'link') return <LinkDialog {...question} onClose={() => close()} />;
  return <PathDialog path={question.path} onClose={() => close()} />;
}

function Undelivered(): ReactNode {
  const requests = useOutbox();
  if (requests.length === 0) return null;
  return (
    <div role="alert" className="card space-y-1 p-3 text-left wrap-anywhere">
      <p className="font-medium">Not delivered yet. Opening the new link in this browser sends:</p>
      {requests.map(({ id, name, hint }, index) => (
        <p key={index}>
          {hint ? (
            `Your hint for ${name}: ${hint}`
          ) : (
            <>
              Your Stop for {name}. In a terminal, that is <code>belay stop {id}</code>.
            </>
          )}
        </p>
      ))}
    </div>
  );
}

/** What a browser needs around the app: the state of its connection, and dialogs in place of the system's. */
export default function BrowserLayer({ children }: { children: ReactNode }): ReactNode {
  const { link, incomplete } = useBrowser();
  if (link === 'refused') {
    return (
      <main className="flex h-screen">
        <Empty
          icon={KeyRound}
          title="This page needs its link"
          text="Open the link that `belay serve` printed, with its token. Each start of the server makes a new one. Campaigns run on meanwhile."
        >
          <Undelivered />
        </Empty>
      </main>
    );
  }
  return (
    <>
      {children}
      <Asking />
      {link === 'lost' && (
        <p role="alert" className={`${floating} pointer-events-none`}>
          <LoaderCircle aria-hidden size={14} className="shrink-0 animate-spin text-warn" />
          <span>
            <strong className="font-medium">Reconnecting…</strong> Campaigns keep running, and what you ask for waits.
            Check the tunnel and <code>belay serve</code>.
          </span>
        </p>
      )}
      {link === 'connected' && incomplete && (
        <p role="alert" className={floating}>
          Part of this page could not be loaded while the connection was down.
          <Button onClick={() => location.reload()}>Reload</Button>
          <Button
            look="quiet"
            icon={X}
            aria-label="Dismiss"
            onClick={() => useBrowser.setState({ incomplete: false })}
          />
        </p>
      )}
    </>
  );
}
