import { setFlagsFromString } from 'node:v8';

/**
 * On a machine with memory to spare, V8 lets a talkative agent's garbage pile up to several times what the runner
 * holds. A runner mostly waits, and several run at once, so it collects sooner. Called once start-up is over.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--optimize-for-size');
}
