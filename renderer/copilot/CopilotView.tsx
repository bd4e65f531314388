import { MessagesSquare, Plus } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { useRoute } from 'wouter';
import type { Project } from '#shared/api/projects.ts';
import { Sidebar } from '../sidebar/Sidebar.tsx';
import { settleOn } from '../state/address.ts';
import { Button } from '../ui/Button.tsx';
import { Composer } from '../ui/Composer.tsx';
import { DetailPane } from '../ui/DetailPane.tsx';
import { ListGroup, ListRow, PaneHeader } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Empty } from '../ui/states.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { conversationAddress, selectConversation, sendFirstMessage, useConversations } from '../state/conversations.ts';

const ConversationView = onDemand(() => import('./ConversationView.tsx'));

function NewConversation({ project: { repo, name, demo } }: { project: Project }): ReactNode {
  const text = `Copilot works in your own checkout, and asks before every edit and command.${demo ? ' In the demo, its model is a script.' : ''}`;
  return (
    <>
      <PaneHeader title="New conversation" />
      <Empty icon={MessagesSquare} title={`Talk about ${name}`} text={text} />
      <div className="mx-auto w-full max-w-3xl px-5 pb-4">
        <Composer
          label="Ask about the code, or describe a change"
          draftKey={`message ${repo}`}
          rows={2}
          autoFocus
          onSend={(message) => sendFirstMessage(repo, message)}
        />
      </div>
    </>
  );
}

export function CopilotView({ project }: { project: Project }): ReactNode {
  const { repo } = project;
  const known = useConversations(repo);
  const conversations = known ?? [];
  const selected = useRoute('/copilot/:id')[1]?.id;
  const current = selected === undefined ? conversations[0] : conversations.find(({ id }) => id === selected);
  const fallback = known && selected === undefined && conversationAddress(repo, current?.id ?? null);
  useEffect(() => (fallback ? settleOn(fallback) : undefined), [fallback]);
  return (
    <>
      <Sidebar project={project}>
        <ListGroup
          title="Conversations"
          action={
            <Button
              look="quiet"
              icon={Plus}
              aria-label="New conversation"
              onClick={() => selectConversation(repo, null)}
            />
          }
        >
          {conversations.length === 0 && <p className="px-2 text-soft">None yet.</p>}
          {conversations.map(({ id, title, about, busy, requests, updated_at }) => (
            <ListRow
              key={id}
              mark={busy && <ToneMark tone={requests.length > 0 ? 'warning' : 'working'} />}
              title={title || about || 'New conversation'}
              detail={requests.length > 0 ? 'Waiting for your answer' : formatWhen(updated_at)}
              selected={id === current?.id}
              onClick={() => selectConversation(repo, id)}
            />
          ))}
        </ListGroup>
      </Sidebar>
      <DetailPane showing={current?.id}>
        {current ? (
          <ConversationView repo={repo} conversation={current} />
        ) : (
          (known || !selected) && <NewConversation project={project} />
        )}
      </DetailPane>
    </>
  );
}
