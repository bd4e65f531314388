import { writeFileSync as writeAtomically } from 'atomically';
import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { namesIn } from './files.ts';
import { makePrivateFolder } from './paths.ts';

// How a process without the lease asks something of the runner that has it.

const requestSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('stop') }),
  z.object({ kind: z.literal('hint'), text: z.string() }),
]);
export type InboxRequest = z.infer<typeof requestSchema>;

/** Disposing withdraws the request, if it has not been taken. */
export function leaveRequest(inbox: string, request: InboxRequest): Disposable {
  const path = join(inbox, `${Date.now()}-${randomUUID()}.json`);
  writeAtomically(path, JSON.stringify(request), { fsync: false });
  return { [Symbol.dispose]: () => rmSync(path, { force: true }) };
}

/** A stop that was already waiting was meant for an earlier runner, and is dropped. */
export function watchInbox(inbox: string, handle: (request: InboxRequest) => void): Disposable {
  const drain = (accept: (request: InboxRequest) => boolean): void => {
    for (const name of namesIn(inbox).filter((it) => it.endsWith('.json'))) {
      const request = takeRequest(join(inbox, name));
      if (request && accept(request)) handle(request);
    }
  };
  const watcher = watch(makePrivateFolder(inbox), () => drain(() => true));
  drain((request) => request.kind !== 'stop');
  return { [Symbol.dispose]: () => watcher.close() };
}

function takeRequest(path: string): InboxRequest | undefined {
  try {
    return requestSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  } finally {
    rmSync(path, { force: true });
  }
}
