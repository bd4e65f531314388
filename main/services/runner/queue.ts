import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '#main/system/files/folders.ts';
import { isLeased, takeLease, type Lease } from '#main/system/files/lease.ts';
import { BelayError } from '#shared/errors.ts';

// Every runner leases a numbered ticket for as long as it waits or works, and may work once fewer than the limit hold
// an earlier one. That count can only fall, so nobody is overtaken, and a runner that dies leaves nothing to clear up.

export interface Ticket extends Lease {
  /** How many runners with an earlier ticket are still waiting or working. */
  ahead(): number;
}

const leaseWaitMs = 30_000;

export async function takeTicket(folder: string): Promise<Ticket> {
  const pathOf = (number: number): string => join(folder, String(number));
  using _numbering = await requireLease(join(folder, 'dispenser'));
  const numbers = namesIn(folder).map(Number).filter(Number.isInteger);
  let earlier = numbers.filter((number) => isHeld(pathOf(number)));
  for (const number of numbers) if (!earlier.includes(number)) rmSync(pathOf(number), { force: true });
  return {
    ...(await requireLease(pathOf(Math.max(0, ...earlier) + 1))),
    ahead() {
      earlier = earlier.filter((number) => isHeld(pathOf(number)));
      return earlier.length;
    },
  };
}

async function requireLease(path: string): Promise<Lease> {
  const lease = await takeLease(path, leaseWaitMs);
  if (!lease) throw new BelayError('environment', `A suspended Belay process holds ${path}. Continue it or end it.`);
  return lease;
}

function isHeld(path: string): boolean {
  try {
    return isLeased(path);
  } catch {
    // A newcomer may remove a spent ticket just as it is looked at.
    return existsSync(path);
  }
}
