import { useEffect, useEffectEvent } from 'react';
import type { Bridge } from '#shared/api/bridge.ts';
import { createClient } from '#shared/api/client.ts';
import type { ApiEvent } from '#shared/api/contract.ts';
import { browserBridge } from './browser/bridge.ts';

const preloaded = (window as { belay?: Bridge }).belay;
export const inBrowser = !preloaded;
export const bridge = preloaded ?? browserBridge();
export const api = createClient(bridge.call);

const listeners = new Set<(event: ApiEvent) => void>();
bridge.subscribe((event) => listeners.forEach((listener) => listener(event)));

type EventOf<T extends ApiEvent['type']> = Extract<ApiEvent, { type: T }>;

export function onEvent<T extends ApiEvent['type']>(type: T, handle: (event: EventOf<T>) => void): () => void {
  const listener = (event: ApiEvent): void => (event.type === type ? handle(event as EventOf<T>) : undefined);
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function useApiEvent<T extends ApiEvent['type']>(type: T, handle: (event: EventOf<T>) => void): void {
  const latest = useEffectEvent(handle);
  useEffect(() => onEvent(type, (event) => latest(event)), [type]);
}

/** Wraps a read so that only one is in flight, and calls made meanwhile lead to a single further one. */
export function oneAtATime(read: () => Promise<void>): () => void {
  let wanted = false;
  let running = false;
  const loop = async (): Promise<void> => {
    running = true;
    while (wanted) {
      wanted = false;
      await read();
    }
    running = false;
  };
  return () => {
    wanted = true;
    if (!running) void loop();
  };
}
