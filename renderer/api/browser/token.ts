const key = 'belay-token';
const inLink = (): string | null => new URLSearchParams(location.hash.slice(1)).get('token');

/**
 * Moves the token out of the address bar, into storage that this tab alone can read. A cookie would be sent to every
 * other server on the loopback, whatever its port.
 */
export function takeToken(): string | null {
  const fresh = inLink();
  if (fresh !== null) {
    sessionStorage.setItem(key, fresh);
    history.replaceState(null, '', location.pathname);
  }
  // A new launch's link differs only in its fragment, so opening it in this tab loads nothing by itself.
  window.addEventListener('hashchange', () => inLink() !== null && location.reload());
  // A truncated or mangled link may hold characters that are illegal in an HTTP header.
  return sessionStorage.getItem(key)?.match(/^\w+$/)?.[0] ?? null;
}
