import { basename } from 'node:path';
import { unescape } from 'node:querystring';
import { setTimeout as delay } from 'node:timers/promises';
import type { Campaign } from '#shared/ledger/summary.ts';
import type { Webhook } from '#shared/schemas/night.ts';
import { formatDuration, keepStart } from '#shared/text.ts';
import { spendWords, toastFor } from '#shared/wording/campaign.ts';

export interface Message {
  event: Campaign['status'] | 'test';
  title: string;
  text: string;
  campaign: Campaign | null;
}

export const testMessage: Message = {
  event: 'test',
  title: 'Belay can reach you here',
  text: 'You will hear when a campaign is ready, gives up, waits for you, or loses its runner.',
  campaign: null,
};

// ntfy turns a message of over 4,096 bytes into an attachment.
const mostLineChars = 400;

/** Null for an ending that its owner brought about. */
export function messageFor(campaign: Campaign): Message | null {
  const toast = toastFor(campaign);
  if (!toast) return null;
  const { id, status, reason, repo, elapsed_ms, spend } = campaign;
  const lines = [
    toast.body,
    status === 'gave_up' ? (reason.split('\n')[0] ?? '') : '',
    `In ${basename(repo)}, after ${formatDuration(elapsed_ms)}. ${spendWords(spend)}.`,
    `belay ${status === 'ready' ? 'review' : 'status'} ${id}`,
  ];
  const text = lines.flatMap((line) => keepStart(line, mostLineChars) || []).join('\n');
  return { event: status, title: toast.title, text, campaign };
}

const ntfyTags: Partial<Record<Message['event'], string>> = {
  ready: 'white_check_mark',
  gave_up: 'x',
  refused: 'x',
  interrupted: 'warning',
  waiting: 'raising_hand',
};

const discordChars = 2000;
const discordNoPreviews = 1 << 2;

/** Discord always reads Markdown, and refuses a longer message. The last line, with the command, is never cut. */
function discordText({ title, text }: Message): string {
  const lines = `${title}\n${text}`.replace(/[\\*_~`|<>[\]#]|(?<=^ *)-/gm, '\\$&').split('\n');
  const last = lines.pop() ?? '';
  const first = lines.join('\n');
  const room = discordChars - last.length - 1;
  return `${first.length > room ? `${first.slice(0, room - 1).replace(/[\\\ud800-\udbff]+$/, '')}…` : first}\n${last}`;
}

function requestFor({ url: address, format }: Webhook, message: Message): [URL, RequestInit] {
  const url = new URL(address);
  const headers = new Headers({ 'content-type': format === 'ntfy' ? 'text/plain; charset=utf-8' : 'application/json' });
  if (url.username || url.password) {
    const login = Buffer.from(unescape(`${url.username}:${url.password}`));
    headers.set('authorization', `Basic ${login.toString('base64')}`);
    url.username = url.password = '';
  }
  const { event, title, text } = message;
  switch (format) {
    case 'json':
      return [url, { headers, body: JSON.stringify(message) }];
    case 'slack': {
      // Every mention and disguised link is written in angle brackets.
      const plain = `${title}\n${text}`.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
      const body = { text: plain, mrkdwn: false, link_names: false, unfurl_links: false, unfurl_media: false };
      return [url, { headers, body: JSON.stringify(body) }];
    }
    case 'discord': {
      // Without `wait`, Discord answers before it knows whether the message was saved.
      url.searchParams.set('wait', 'true');
      const body = { content: discordText(message), allowed_mentions: { parse: [] }, flags: discordNoPreviews };
      return [url, { headers, body: JSON.stringify(body) }];
    }
    case 'ntfy':
      // In the query, where any text can be encoded, and never in a header.
      url.searchParams.set('title', title.replace(/\s+/g, ' '));
      if (!url.searchParams.has('tags')) url.searchParams.set('tags', ntfyTags[event] ?? 'wave');
      return [url, { headers, body: text }];
  }
}

export interface DeliveryOptions {
  signal: AbortSignal;
  timeoutMs?: number;
  /** The pause before each further attempt. */
  waitsMs?: number[];
}

/** Resolves with why the message did not arrive, in words that leave the URL out, or with null. It never rejects. */
export async function deliver(webhook: Webhook, message: Message, options: DeliveryOptions): Promise<string | null> {
  const { signal, timeoutMs = 10_000, waitsMs = [1000, 4000] } = options;
  let failure = await post(webhook, message, timeoutMs, signal);
  for (const waitMs of waitsMs) {
    if (!failure?.mayPass || !(await delay(waitMs, true, { signal }).catch(() => false))) break;
    failure = await post(webhook, message, timeoutMs, signal);
  }
  const { host } = new URL(webhook.url);
  return failure && `The webhook at ${host} ${failure.words}. Check \`webhook\` under [night] in config.toml.`;
}

async function post(
  webhook: Webhook,
  message: Message,
  timeoutMs: number,
  stop: AbortSignal,
): Promise<{ words: string; mayPass: boolean } | null> {
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const [url, init] = requestFor(webhook, message);
    const signal = AbortSignal.any([stop, timeout]);
    // Following a redirect would turn the POST into a GET, which succeeds and delivers nothing.
    const { ok, status, body } = await fetch(url, { ...init, method: 'POST', redirect: 'manual', signal });
    await body?.cancel();
    return ok ? null : { words: `answered HTTP ${status}`, mayPass: status >= 500 || status === 408 || status === 429 };
  } catch (error) {
    // An error's own message may quote the URL.
    const code = (error as { cause?: { code?: string } }).cause?.code;
    const words = timeout.aborted
      ? `did not answer in ${timeoutMs / 1000} s`
      : `could not be reached${code ? ` (${code})` : ''}`;
    return { words, mayPass: true };
  }
}
