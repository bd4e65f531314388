import type { LinkState } from './connection.ts';

const key = 'belay-token';
const inLink = (): string | null => new URLSearchParams(location.hash.slice(1)).get('token');

/** A truncated or mangled link may hold characters that are illegal in an HTTP header. */
const ownToken = (): string | null => sessionStorage.getItem(key)?.match(/^\w+$/)?.[0] ?? null;

/**
 * Moves the token out of the address bar, into storage that this tab alone can read. A cookie would be sent to every
 * other server on the loopback, whatever its port.
 */
export function takeToken(): string | null {
  const fresh = inLink();
  if (fresh !== null) {
    sessionStorage.setItem(key, fresh);
    history.replaceState(null, '', location.pathname + location.search);
  }
  // A link that differs only in its fragment loads nothing by itself.
  window.addEventListener('hashchange', () => inLink() !== null && location.reload());
  return ownToken();
}

/**
 * A tab that is connected gives its token to the panel's tabs that have been refused. So a pasted address opens, and
 * after a restart of the server one new link mends every tab. The function that this returns is told each change.
 */
export function shareToken(): (link: LinkState) => void {
  const tabs = new BroadcastChannel(key);
  let state: LinkState = 'connecting';
  tabs.onmessage = ({ data }: MessageEvent<{ token?: string }>) => {
    if (state === 'connected' && !data.token) tabs.postMessage({ token: ownToken() });
    if (state !== 'refused' || !data.token || data.token === ownToken()) return;
    sessionStorage.setItem(key, data.token);
    location.reload();
  };
  return (link) => {
    state = link;
    if (link === 'connected') tabs.postMessage({ token: ownToken() });
    if (link === 'refused') tabs.postMessage({});
  };
}
