/** Aborts when the user interrupts, ends or hangs up on this process. */
export function stopOnSignals(): AbortController & Disposable {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.once(signal, abort);
  return Object.assign(controller, { [Symbol.dispose]: () => signals.forEach((signal) => process.off(signal, abort)) });
}
