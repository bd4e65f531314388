/** The signals by which a user interrupts, ends or hangs up on a process. */
export const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
