import useSWR, { mutate, type SWRResponse } from 'swr';
import { useRoute } from 'wouter';
import type { Inbox, KnowledgeBase } from '#shared/api/memory.ts';
import { receivers, type Receiver } from '#shared/schemas/handoff.ts';
import { api, onEvent } from '../api/client.ts';
import { addressOf, useDetail, visit } from '../state/address.ts';

export type KnowledgeSelection = { kind: 'card'; file: string } | { kind: 'catalog' | 'folder' };

export function useKnowledgeSelection(): KnowledgeSelection | undefined {
  const kind = useRoute('/knowledge/:kind')[1]?.kind;
  const file = useDetail('file');
  if (kind === 'card' && file) return { kind, file };
  return kind === 'catalog' || kind === 'folder' ? { kind } : undefined;
}

export const knowledgeAddress = (repo: string, { kind, ...named }: KnowledgeSelection): string =>
  addressOf(`/knowledge/${kind}`, { ...named, repo });

export function showKnowledge(repo: string, selection: KnowledgeSelection): void {
  visit(knowledgeAddress(repo, selection));
}

export function useCards(repo: string | null): SWRResponse<KnowledgeBase, Error> {
  return useSWR(repo && ['cards', repo], () => api.memory.cards({ repo: repo ?? '' }));
}

export function useSeeds(repo: string | null): SWRResponse<Inbox, Error> {
  return useSWR(repo && ['seeds', repo], () => api.memory.seeds({ repo: repo ?? '' }));
}

const readAgain = (repo: string): Promise<unknown> => Promise.all([mutate(['cards', repo]), mutate(['seeds', repo])]);

/** Reads again after a refusal too, which may mean that a file has changed. */
export function changing<T>(repo: string, change: Promise<T>): Promise<T> {
  return change.finally(() => readAgain(repo));
}

onEvent('campaign', ({ campaign: { repo, status } }) => {
  if (status === 'ready' || status === 'gave_up') void readAgain(repo);
});

/** How many cards and seeds wait for a person, by the place that shows them. */
export function useWaiting(repo: string | null): Record<Receiver | 'knowledge', number> {
  const cards = useCards(repo).data?.cards ?? [];
  const seeds = useSeeds(repo).data?.seeds ?? [];
  const inboxOf = (mode: Receiver): number =>
    seeds.filter(({ seed, status }) => status === 'waiting' && receivers[seed.kind] === mode).length;
  return {
    knowledge: cards.filter(({ status }) => status === 'proposed').length,
    autodev: inboxOf('autodev'),
    autoresearch: inboxOf('autoresearch'),
  };
}
