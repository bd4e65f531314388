import { useEffect } from 'react';
import { create } from 'zustand';
import type { Attachment, Conversation } from '#shared/api/copilot.ts';
import { api, onEvent } from '../api/client.ts';
import { addressOf, visit, watchForLeaving } from './address.ts';
import { discardDraft } from './drafts.ts';
import { showFailure } from './shell.ts';

/** By repository. */
const useCopilot = create<Record<string, Conversation[]>>(() => ({}));

function change(repo: string, edit: (conversations: Conversation[]) => Conversation[]): void {
  useCopilot.setState((all) => ({
    [repo]: edit(all[repo] ?? []).toSorted((a, b) => b.updated_at.localeCompare(a.updated_at)),
  }));
}

onEvent('conversation', ({ repo, conversation }) =>
  change(repo, (all) => [conversation, ...all.filter(({ id }) => id !== conversation.id)]),
);

const asked = new Set<string>();

function read(repo: string): void {
  api.copilot.list({ repo }).then(
    (all) => change(repo, () => all),
    (error: unknown) => {
      asked.delete(repo);
      change(repo, (known) => known);
      showFailure(error);
    },
  );
}

// Another tab may have deleted one.
window.addEventListener('focus', () => asked.forEach(read));

/** Undefined until they have been read. */
export function useConversations(repo: string | null): Conversation[] | undefined {
  useEffect(() => {
    if (!repo || asked.has(repo)) return;
    asked.add(repo);
    read(repo);
  }, [repo]);
  return useCopilot((all) => all[repo ?? '']);
}

/** Null is a conversation that has yet to begin. */
export const conversationAddress = (repo: string, id: string | null): string =>
  addressOf(`/copilot/${id ?? 'new'}`, { repo });

export function selectConversation(repo: string, id: string | null): void {
  visit(conversationAddress(repo, id));
}

export async function startConversation(repo: string, attach?: Attachment): Promise<void> {
  const stayed = watchForLeaving();
  const { id } = await api.copilot.create({ repo, attach });
  if (stayed()) selectConversation(repo, id);
}

/** Resolves once the message is in the conversation, which is long before its turn ends. */
export function sendMessage(repo: string, id: string, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const stop = onEvent(
      'conversation',
      ({ conversation }) => conversation.id === id && conversation.busy && resolve(),
    );
    api.copilot.send({ repo, id, text }).then(resolve, reject).finally(stop);
  });
}

/** Begins a conversation with its first message. One that is refused leaves no empty conversation behind. */
export async function sendFirstMessage(repo: string, text: string): Promise<void> {
  const stayed = watchForLeaving();
  const { id } = await api.copilot.create({ repo });
  await sendMessage(repo, id, text).catch(async (error: unknown) => {
    await removeConversation(repo, id);
    throw error;
  });
  if (stayed()) selectConversation(repo, id);
}

export async function removeConversation(repo: string, id: string): Promise<void> {
  await api.copilot.remove({ repo, id });
  change(repo, (all) => all.filter((conversation) => conversation.id !== id));
  discardDraft(`message ${id}`);
}
