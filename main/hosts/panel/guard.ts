import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/** Any port will do, since a tunnel's near end need not have the server's number. */
const loopbackHost = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

/** The Host check stops a site that points its own name at the loopback. The Origin check stops other pages. */
export function isFromOwnPage({ host = '', origin }: IncomingHttpHeaders): boolean {
  return loopbackHost.test(host) && (origin === undefined || origin === `http://${host.toLowerCase()}`);
}

export function carriesToken(headers: IncomingHttpHeaders, token: string): boolean {
  const offered = headers['sec-websocket-protocol']?.split(',')[1] ?? headers.authorization?.replace(/^Bearer /i, '');
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return offered !== undefined && timingSafeEqual(digest(offered.trim()), digest(token));
}
