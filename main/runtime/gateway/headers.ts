import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Scrubber } from './scrub.ts';
import type { Grant } from './upstream.ts';

export const keyHeaders = ['x-api-key', 'x-goog-api-key', 'authorization'] as const;
export type KeyHeader = (typeof keyHeaders)[number];

const ofOneHop =
  /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|content-length|(set-)?cookie)$/;
// These would have the provider treat the request as one for another path or method.
const rerouting = /^x-(http-method|method-override|original-|rewrite-|forwarded-)/;

export function requestHeaders(
  given: IncomingHttpHeaders,
  keyHeader: KeyHeader,
  grant: Grant | undefined,
): OutgoingHttpHeaders {
  const kept = Object.entries(given).filter(
    ([name]) => !ofOneHop.test(name) && !rerouting.test(name) && !keyHeaders.some((it) => it === name),
  );
  const key =
    grant &&
    (grant.bearer || keyHeader === 'authorization'
      ? { authorization: `Bearer ${grant.secret}` }
      : { [keyHeader]: grant.secret });
  return { ...Object.fromEntries(kept), ...grant?.headers, ...key, 'accept-encoding': 'identity' };
}

export function answerHeaders(given: IncomingHttpHeaders, scrubber: Scrubber): OutgoingHttpHeaders {
  const kept = Object.entries(given).filter(([name]) => !ofOneHop.test(name) && name !== 'content-encoding');
  return Object.fromEntries(kept.map(([name, value]) => [name, scrubber.text(String(value))]));
}
