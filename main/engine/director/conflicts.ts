import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { listSome } from '#shared/text.ts';

/** For the agent whose work did not fit the branch's tip. */
export function conflictWords(conflicts: readonly string[]): string {
  return `Other work has joined the branch, and has been merged into your files. These conflict: ${listSome(conflicts, 100)}. In each, the upper side of a marker is the branch, and the lower side is your work. Keep the intent of both, and remove every marker.`;
}

/** Why the lane's files cannot pass, if a merge's markers are still in them. */
export async function markersLeft({ lane }: LaneState, runner: CommandRunner): Promise<string | null> {
  const paths = [...(lane.incoming?.conflicts ?? []), ...(lane.rebased?.conflicts ?? [])];
  const texts = await Promise.all(paths.map((path) => runner.git.read(`${lane.tree}:${path}`)));
  const unresolved = paths.filter((_, index) => /^(<{7}|>{7}) /m.test(texts[index] ?? ''));
  return unresolved.length > 0 ? `Conflict markers are left in ${listSome(unresolved)}.` : null;
}
