import { stopSignals } from '#main/system/platform/stop-signals.ts';

/** Aborts when the user interrupts, ends or hangs up on this process. */
export function stopOnSignals(): AbortController & Disposable {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const signal of stopSignals) process.once(signal, abort);
  return Object.assign(controller, {
    [Symbol.dispose]: () => stopSignals.forEach((signal) => process.off(signal, abort)),
  });
}
