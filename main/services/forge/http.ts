import { setTimeout as delay } from 'node:timers/promises';
import { plainBody, readAtMost, send } from '#main/runtime/gateway/client.ts';
import { printable } from '#main/system/platform/printable.ts';
import { redact, spellingsOf } from '#main/system/secrets/redact.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { formatBytes, formatDuration, keepStart, oneLine, parseJson } from '#shared/text.ts';
import type { Site } from './sites.ts';
import { tokenRemedy } from './token.ts';

/** `status` is that of the forge's answer, or 0 if there was none. */
export class ForgeError extends BelayError {
  readonly status: number;

  constructor(status: number, message: string) {
    super('forge', message);
    this.status = status;
  }
}

export interface Access {
  site: Site;
  token: string | null;
  apiUrl: string;
  signal: AbortSignal;
  /** The pause before each further attempt at a read. */
  waitsMs: number[];
}

interface Answer {
  status: number;
  headers: Headers;
  text: string;
}

const mostRedirects = 3;
const longestWaitMs = 10_000;

/**
 * The `fetch` of every client. The clients never see the token: it is added here, and only to requests for the forge's
 * own API, wherever a link or a redirect leads.
 */
export function forgeFetch(access: Access): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const body = await request.text();
    const waitsMs = [...access.waitsMs];
    let url = new URL(request.url);
    for (let redirects = 0; ;) {
      const answer = await ask(access, url, request, body).catch((error: unknown) => {
        if (error instanceof ForgeError) throw error;
        return unanswered(access, error);
      });
      const { status, headers, text } = answer;
      // Octokit works out the next page from a response's address, which its constructor does not take.
      if (status >= 200 && status < 300)
        return Object.defineProperty(new Response(text || null, { status, headers }), 'url', { value: url.href });
      const moved = status >= 300 && status < 400 && request.method === 'GET' && headers.get('location');
      if (moved && redirects++ < mostRedirects) {
        url = new URL(moved, url);
        continue;
      }
      const limitedMs = rateLimitMs(answer);
      // A write that got no answer may have happened, so only its caller can tell whether to repeat it.
      const mayRepeat =
        limitedMs === null ? request.method === 'GET' && (status === 0 || status >= 500) : limitedMs <= longestWaitMs;
      const waitMs = mayRepeat ? waitsMs.shift() : undefined;
      const waited =
        waitMs !== undefined && (await delay(limitedMs ?? waitMs, true, { signal: access.signal }).catch(() => false));
      if (!waited) throw new ForgeError(status, failureWords(access, url, answer));
    }
  };
}

async function ask({ site, token, apiUrl, signal }: Access, url: URL, request: Request, body: string): Promise<Answer> {
  if (!url.href.startsWith(`${apiUrl}/`))
    throw new ForgeError(
      302,
      `${site.host} sent Belay on to ${url.origin}${url.pathname}, which is outside its API, so Belay did not go. Check \`url\` under [forges."${site.host}"].`,
    );
  if (Number(url.searchParams.get('page')) > limits.forgePages)
    throw new ForgeError(
      413,
      `${site.host} has more than ${limits.forgePages} pages of ${url.pathname}, which is the limit.`,
    );
  const headers = {
    ...Object.fromEntries(request.headers),
    'user-agent': 'belay',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const answer = await send(url, {
    method: request.method,
    headers,
    body,
    signal: AbortSignal.any([signal, AbortSignal.timeout(limits.forgeSeconds * 1000)]),
  });
  const bytes = await readAtMost(plainBody(answer), limits.forgeAnswerBytes);
  if (!bytes)
    throw new ForgeError(413, `${site.host} answered with more than ${formatBytes(limits.forgeAnswerBytes)}.`);
  const status = answer.statusCode ?? 0;
  const text = redact(bytes.toString(), token ? spellingsOf({ value: token }) : []);
  // A job's log is the one answer that is not JSON.
  if (status < 300 && !url.pathname.endsWith('/trace') && parseJson(text) === undefined)
    throw new ForgeError(
      status,
      `${site.url} did not answer as ${site.kind} does. Check \`kind\` and \`url\` under [forges."${site.host}"].`,
    );
  const pairs = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { status, headers: new Headers(pairs), text };
}

function unanswered({ signal }: Access, error: unknown): Answer {
  const words = messageOf(error);
  const timedOut = signal.aborted || /operation was aborted/.test(words);
  const text = timedOut ? 'It did not answer in time.' : words === 'aborted' ? 'Its answer broke off.' : words;
  return { status: 0, headers: new Headers(), text };
}

/** How long the forge wants to be left alone. Null if this is no rate limit. */
function rateLimitMs({ status, headers, text }: Answer): number | null {
  const after = headers.get('retry-after');
  const usedUp = (headers.get('x-ratelimit-remaining') ?? headers.get('ratelimit-remaining')) === '0';
  if (status !== 429 && !(status === 403 && (after || usedUp || /rate limit/i.test(text)))) return null;
  const reset = usedUp && (headers.get('x-ratelimit-reset') ?? headers.get('ratelimit-reset'));
  const now = Date.now();
  const until = after ? (/^\d+$/.test(after) ? now + Number(after) * 1000 : Date.parse(after)) : Number(reset) * 1000;
  return until ? Math.max(0, until - now) : 60_000;
}

function failureWords({ site, token, apiUrl }: Access, url: URL, answer: Answer): string {
  const { host } = site;
  const { status, text } = answer;
  if (status === 0) return `The connection to ${host} failed. ${text} Nothing is lost, so try again.`;
  const said = saidIn(text);
  const limitedMs = rateLimitMs(answer);
  if (limitedMs !== null)
    return `${host}’s rate limit is used up. Try again in ${formatDuration(limitedMs)}.${token ? '' : ` A token raises the limit. ${tokenRemedy(site)}`}`;
  const what = url.href
    .slice(apiUrl.length + 1)
    .split('?')[0]
    ?.replaceAll('%2F', '/');
  if (!token && [401, 403, 404].includes(status))
    return `${host} did not show ${what}, and Belay has no token for it. ${tokenRemedy(site)}`;
  if (status === 401) return `${host} did not accept your token, which may have expired. ${tokenRemedy(site)}`;
  if (status === 403)
    return `${host} does not let your token do that with ${what}.${said} Check its scopes, and your rights there.`;
  if (status === 404) return `${host} has no ${what}, or your token may not see it.`;
  if (status >= 500) return `${host} is failing (HTTP ${status}). Nothing is lost, so try again later.`;
  return `${host} refused the request for ${what} (HTTP ${status}).${said}`;
}

function saidIn(text: string): string {
  const { message, error, errors } = (parseJson(text) ?? {}) as Record<string, unknown>;
  const parts = [message ?? error ?? [], errors ?? []].flat();
  const words = parts.map((it) => (typeof it === 'string' ? it : JSON.stringify(it))).join(' ');
  return words && ` It said: “${keepStart(oneLine(printable(words)), 400)}”`;
}
