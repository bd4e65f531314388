import { ListPlus, Paperclip, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { trackRequest, type Conversation } from '#shared/api/copilot.ts';
import { api } from '../api/client.ts';
import { useDialog, watchForLeaving } from '../state/address.ts';
import { goTo } from '../state/shell.ts';
import { ToolDiffs, toolSubject } from '../transcript/ToolCall.tsx';
import { TranscriptItems } from '../transcript/TranscriptItems.tsx';
import { useTranscript } from '../transcript/use-transcript.ts';
import { Button } from '../ui/Button.tsx';
import { Composer } from '../ui/Composer.tsx';
import { AutoScroll } from '../ui/AutoScroll.tsx';
import { PaneHeader } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { removeConversation, sendMessage } from '../state/conversations.ts';
import { DraftedTrack } from './DraftedTrack.tsx';

const questions: Record<string, string> = {
  edit: 'Allow this edit?',
  execute: 'Allow this command?',
  plugins: 'The agent will run this repository’s plugins, which can change your files unasked. Allow that?',
  outside: 'Run this command outside the sandbox, with all of your access?',
};

function Request({
  repo,
  request: { tool },
  onAnswer,
}: {
  repo: string;
  request: Conversation['requests'][number];
  onAnswer: (allow: boolean) => void;
}): ReactNode {
  const question = questions[tool.tool ?? ''] ?? 'Allow this?';
  return (
    <div role="group" aria-label={question} className="card space-y-2 border-accent/50 p-3">
      <p className="font-medium">{question}</p>
      <pre className="wrap-anywhere whitespace-pre-wrap">
        {tool.tool === 'outside' ? tool.command : toolSubject(tool, repo)}
      </pre>
      <ToolDiffs tool={tool} />
      <div className="flex gap-2">
        <Button look="primary" onClick={() => onAnswer(true)}>
          Allow
        </Button>
        <Button onClick={() => onAnswer(false)}>Deny</Button>
      </div>
    </div>
  );
}

const renderPrompt = (text: string): ReactNode => (
  <p className="mt-4 mb-3 ml-auto w-fit max-w-[85%] rounded-xl bg-hover px-3 py-2 wrap-anywhere whitespace-pre-wrap">
    {text}
  </p>
);

export default function ConversationView({
  repo,
  conversation,
}: {
  repo: string;
  conversation: Conversation;
}): ReactNode {
  const { id, title, about, busy, requests, problem, model, models, plan } = conversation;
  const transcript = useTranscript(id, (offset) => api.copilot.transcript({ repo, id, offset }), 400_000);
  const saving = useDialog('save-track');
  const [deleting, setDeleting] = useState(false);
  const action = useAction();
  const deletion = useAction();
  const lastPrompt = transcript.items.findLast((item) => item.kind === 'prompt');
  const send = (text: string): Promise<void> => sendMessage(repo, id, text);
  const draftTrack = async (): Promise<void> => {
    const stayed = watchForLeaving();
    if ((await api.copilot.draftTrack({ repo, id })) && stayed()) saving.open();
  };
  const askedForTrack = lastPrompt?.kind === 'prompt' && lastPrompt.text === trackRequest;
  return (
    <>
      <PaneHeader title={title || 'New conversation'}>
        <Button
          icon={ListPlus}
          disabled={busy || !title}
          onClick={() => (plan && askedForTrack && !problem ? saving.open() : action.run(draftTrack))}
        >
          Save as a track
        </Button>
        <Button
          look="quiet"
          icon={Trash2}
          aria-label="Delete the conversation"
          disabled={busy}
          onClick={() => setDeleting(true)}
        />
      </PaneHeader>
      <AutoScroll label="Conversation" className="flex-1">
        <div className="mx-auto max-w-3xl space-y-3 px-5 py-3">
          {about && (
            <p className="card flex items-center gap-2 px-3 py-2 text-soft">
              <Paperclip aria-hidden size={14} className="shrink-0" />{' '}
              <span className="truncate">Attached: {about}</span>
            </p>
          )}
          <TranscriptItems
            transcript={transcript}
            root={repo}
            live={busy}
            showEdits
            plainAbove={15_000}
            renderPrompt={renderPrompt}
          />
          {requests.map((request) => (
            <Request
              key={request.id}
              repo={repo}
              request={request}
              onAnswer={(allow) => action.run(() => api.copilot.answer({ repo, id, request: request.id, allow }))}
            />
          ))}
          {busy && requests.length === 0 && (
            <p className="flex gap-2 text-soft">
              <ToneMark tone="working" /> Working…
            </p>
          )}
          <Alert problem={problem ? { message: problem } : action.problem}>
            {problem && lastPrompt?.kind === 'prompt' && (
              <Button onClick={() => action.run(askedForTrack ? draftTrack : () => send(lastPrompt.text))}>
                Try again
              </Button>
            )}
            <Button onClick={() => goTo('settings')}>Settings</Button>
          </Alert>
        </div>
      </AutoScroll>
      <div className="mx-auto w-full max-w-3xl px-5 space-y-2 pb-4">
        {plan && <DraftedTrack repo={repo} id={id} plan={plan} />}
        <Composer
          label="Reply"
          draftKey={`message ${id}`}
          rows={2}
          autoFocus
          onSend={send}
          onCancel={busy ? () => action.run(() => api.copilot.cancel({ repo, id })) : undefined}
        >
          {models.length > 0 && (
            <select
              aria-label="Model"
              value={model ?? ''}
              disabled={busy}
              className="h-7 max-w-48 truncate rounded-md bg-raised px-1 text-xs text-soft hover:bg-hover"
              onChange={({ target }) => action.run(() => api.copilot.setModel({ repo, id, model: target.value }))}
            >
              {models.map((option) => (
                <option key={option.id} value={option.id}>
                  {option.name}
                </option>
              ))}
            </select>
          )}
        </Composer>
      </div>
      {deleting && (
        <Modal
          title="Delete this conversation?"
          submit="Delete"
          action={deletion}
          onSubmit={() => removeConversation(repo, id)}
          onClose={() => setDeleting(false)}
        >
          <p className="text-soft">
            Its messages cannot be brought back. Edits that you allowed stay in your checkout.
          </p>
        </Modal>
      )}
    </>
  );
}
