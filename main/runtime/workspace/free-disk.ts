import { diskRoom } from '#main/system/sandbox/resources/disk-floor.ts';
import { defaultLimits, type Overrun } from '#main/system/sandbox/resources/limits.ts';
import { runInSandbox } from '#main/system/sandbox/run.ts';
import type { Policy, Sandbox } from '#main/system/sandbox/sandbox.ts';
import { listSome } from '#shared/text.ts';

// In the sandbox, since the host must follow no link that a command has left.
const removeLarge = 'find "${@:3}" -xdev -type f -size "+$1c" -newermt "$2" -print -delete 2>/dev/null';

/**
 * After a sandbox was ended for filling the disk, deletes each file written in it since `sinceMs` that takes over a tenth
 * of the floor. Returns the overrun with their names added, or null if there were none.
 */
export async function freeDisk(
  sandbox: Sandbox,
  policy: Policy,
  overrun: Overrun,
  sinceMs: number,
): Promise<Overrun | null> {
  const floor = diskRoom(policy.cwd, defaultLimits().freeDiskBytes)?.floor;
  if (!floor) return null;
  // The one form that both GNU's and BSD's `find` read.
  const since = new Date(sinceMs).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
  const args = [String(Math.floor(floor / 10)), since, ...policy.write];
  const { tail } = await runInSandbox(sandbox, policy, removeLarge, { args, timeoutMs: 5 * 60_000 });
  const names = tail.split('\n').filter((line) => policy.write.some((folder) => line.startsWith(folder)));
  if (names.length === 0) return null;
  return { ...overrun, reason: `${overrun.reason}. Belay deleted the large files that it wrote: ${listSome(names)}` };
}
