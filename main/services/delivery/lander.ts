import { once } from 'node:events';
import { takeLease } from '#main/system/files/lease.ts';
import { BelayError, toProblem } from '#shared/errors.ts';
import { landingLease, type LanderMessage } from './land-safely.ts';
import { land, type Landing } from './landing.ts';

// The entry point of the lander: a detached process that moves the base branch and updates the user's checkout.

// Once the parent has gone, the merge may already be recorded as abandoned, so no write may begin.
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
