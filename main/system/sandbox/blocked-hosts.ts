// One proxy serves every sandbox of a process, and does not say whose request it refused.

const listeners = new Set<(host: string) => void>();
const expected = new Set<string>();

export function reportBlocked(host: string): void {
  if (!expected.has(host)) for (const listener of listeners) listener(host);
}

export function onBlockedHost(listener: (host: string) => void): Disposable {
  listeners.add(listener);
  return { [Symbol.dispose]: () => listeners.delete(listener) };
}

/** Keeps a probe of Belay's own, as `host:port`, from the listeners. */
export function expectBlocked(host: string): Disposable {
  expected.add(host);
  return { [Symbol.dispose]: () => expected.delete(host) };
}
