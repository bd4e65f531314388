import { withShortPaths } from '#main/system/store/home-paths.ts';
import { inPanel, type Advice } from '#shared/advice.ts';
import type { Host } from './host.ts';

/** A message in the words of the door that it leaves by. */
export function forDoor({ terminal }: Host, advice: Advice): Advice {
  return terminal ? { message: advice.message } : inPanel(withShortPaths(advice));
}
