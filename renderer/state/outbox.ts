import { useSyncExternalStore } from 'react';
import { messageOf } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { api } from '../api/client.ts';
import { discardDraft, draftKeys, readDraft, subscribeToDrafts, writeDraft } from './drafts.ts';
import { showFailure } from './shell.ts';

// A Stop or a hint is kept as a draft until Belay has answered it. If the page is reloaded or closed first, or the
// server restarts, the next page that connects delivers it.

export interface Request {
  id: string;
  name: string;
  /** The ledger's last row when the user asked. */
  seen: number;
  /** Absent for a Stop. */
  hint?: string;
}

const prefix = 'request ';
export const hintKey = (id: string): string => `hint ${id}`;

function send({ id, seen, hint }: Request): Promise<unknown> {
  return hint === undefined ? api.campaigns.stop({ id, seen }) : api.campaigns.hint({ id, seen, text: hint });
}

/** The lock keeps two tabs from sending it at once, and ends with the page that holds it. */
function deliver(key: string): Promise<unknown> {
  return navigator.locks.request(key, async () => {
    const request = readDraft<Request>(key);
    if (!request) return;
    const { id, name, hint } = request;
    await send(request).catch((error: unknown) => {
      if (hint) writeDraft(hintKey(id), [hint, readDraft(hintKey(id))].filter(Boolean).join('\n\n'));
      showFailure(`${hint ? `Your hint for ${name} was not sent` : `${name} was not stopped`}. ${messageOf(error)}`);
    });
    discardDraft(key);
  });
}

/** Stops the campaign, or with `hint` sends it that. */
export function post({ start: { id, name }, seq }: CampaignState, hint?: string): void {
  const key = `${prefix}${Date.now()} ${crypto.randomUUID()}`;
  writeDraft(key, { id, name, seen: seq, hint } satisfies Request);
  void deliver(key);
}

export function deliverLeftovers(): void {
  for (const key of draftKeys(prefix)) void deliver(key);
}

/** What has been asked for and not answered, oldest first. */
export function useOutbox(): Request[] {
  const keys = useSyncExternalStore(subscribeToDrafts, () => draftKeys(prefix).join('\n'));
  return keys.split('\n').flatMap((key) => readDraft<Request>(key) ?? []);
}
