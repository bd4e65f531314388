import { writeFileSync as writeAtomically } from 'atomically';
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { toProblem } from '#shared/errors.ts';
import { makePrivateFolder, namesIn } from '../files/folders.ts';
import { readJson } from '../files/json.ts';

// How a process without the lease asks something of the runner that has it.

const requestSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('stop') }),
  z.object({ kind: z.literal('hint'), text: z.string() }),
]);
export type InboxRequest = z.infer<typeof requestSchema>;

/** Disposing withdraws the request, if it has not been taken. */
export function leaveRequest(inbox: string, request: InboxRequest): Disposable & { isWaiting(): boolean } {
  const path = join(inbox, `${Date.now()}-${randomUUID()}.json`);
  writeAtomically(path, JSON.stringify(request), { fsync: false });
  return { isWaiting: () => existsSync(path), [Symbol.dispose]: () => rmSync(path, { force: true }) };
}

/** A stop that was already waiting was meant for an earlier runner, and is dropped. */
export function watchInbox(inbox: string, handle: (request: InboxRequest) => void): Disposable {
  const drain = (accept: (request: InboxRequest) => boolean): void => {
    for (const name of namesIn(inbox).filter((it) => it.endsWith('.json'))) {
      const path = join(inbox, name);
      const request = readJson(path, requestSchema);
      try {
        if (request && accept(request)) handle(request);
        rmSync(path, { force: true });
      } catch (error) {
        // A hint that a full disk kept out of the ledger waits here for the next runner.
        if (toProblem(error).code === 'bug') throw error;
      }
    }
  };
  const watcher = watch(makePrivateFolder(inbox), () => drain(() => true));
  drain((request) => request.kind !== 'stop');
  return { [Symbol.dispose]: () => watcher.close() };
}
