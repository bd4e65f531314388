import type { Transport } from './client.ts';
import type { ApiEvent } from './contract.ts';

export const channels = { call: 'belay:call', event: 'belay:event' } as const;

/** All that the page can reach. */
export interface Bridge {
  call: Transport;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: ApiEvent) => void): () => void;
  /** The path of a dropped folder. A browser has to ask the user, who may decline. */
  folderOf(file: unknown): Promise<string | null>;
}
