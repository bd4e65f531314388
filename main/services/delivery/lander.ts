import { once } from 'node:events';
import { takeLease } from '#main/system/files/lease.ts';
import { BelayError, toProblem } from '#shared/errors.ts';
import { landingLease, type LanderMessage } from './land-safely.ts';
import { land, type Landing } from './landing.ts';

// The entry point of the process that touches the user's checkout.

// With nobody left to hear of it, the intent may already have been recorded as abandoned.
const orphaned = new AbortController();
process.once('disconnect', () => orphaned.abort());

const [landing] = (await once(process, 'message')) as [Landing];
let message: LanderMessage;
try {
  using lease = await takeLease(landingLease(landing.repo), 30_000);
  if (!lease)
    throw new BelayError(
      'checkout_busy',
      'Another merge is being written to this repository. Try again when it has finished.',
    );
  message = { landed: await land(landing, orphaned.signal) };
} catch (error) {
  message = { problem: toProblem(error) };
}
if (process.connected) process.send?.(message, undefined, {}, () => process.disconnect());
