import { useEffect } from 'react';
import { create } from 'zustand';
import type { Attachment, Conversation } from '#shared/api/copilot.ts';
import { api, onEvent } from '../api/client.ts';
import { goTo, showFailure } from './shell.ts';

interface CopilotStore {
  conversations: Record<string, Conversation[]>;
  /** By repository. Null is a conversation that has yet to begin, and no entry means the latest. */
  selected: Record<string, string | null>;
}

export const useCopilot = create<CopilotStore>(() => ({ conversations: {}, selected: {} }));

function change(repo: string, edit: (conversations: Conversation[]) => Conversation[]): void {
  useCopilot.setState(({ conversations }) => ({
    conversations: {
      ...conversations,
      [repo]: edit(conversations[repo] ?? []).toSorted((a, b) => b.updated_at.localeCompare(a.updated_at)),
    },
  }));
}

onEvent('conversation', ({ repo, conversation }) =>
  change(repo, (all) => [conversation, ...all.filter(({ id }) => id !== conversation.id)]),
);

const none: Conversation[] = [];
const asked = new Set<string>();

export function useConversations(repo: string | null): Conversation[] {
  useEffect(() => {
    if (!repo || asked.has(repo)) return;
    asked.add(repo);
    api.copilot.list({ repo }).then(
      (all) => change(repo, () => all),
      (error: unknown) => {
        asked.delete(repo);
        showFailure(error);
      },
    );
  }, [repo]);
  return useCopilot(({ conversations }) => conversations[repo ?? ''] ?? none);
}

export function selectConversation(repo: string, id: string | null): void {
  useCopilot.setState(({ selected }) => ({ selected: { ...selected, [repo]: id } }));
}

export async function startConversation(repo: string, attach?: Attachment): Promise<string> {
  const { id } = await api.copilot.create({ repo, attach });
  selectConversation(repo, id);
  goTo('copilot');
  return id;
}

export async function removeConversation(repo: string, id: string): Promise<void> {
  await api.copilot.remove({ repo, id });
  change(repo, (all) => all.filter((conversation) => conversation.id !== id));
  selectConversation(repo, null);
}
