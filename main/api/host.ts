import type { ApiEvent, Handlers } from '#shared/api/contract.ts';

/** What the program that serves the API brings to it: the app, the panel's server, or the CLI. */
export interface Host {
  emit(event: ApiEvent): void;
  /** Aborts when the host is closing. */
  signal: AbortSignal;
  /** Variables that carry the pasted keys which only this host holds, for want of a secret store. */
  storedKeys(): Record<string, string>;
  desktop?: Handlers<'desktop', Host>;
  /** Asks for the `terminal` calls. A host that passes on calls from a page must never set this. */
  terminal?: true;
}
