import type { Copilot } from './copilot.ts';

export const copilots = new Map<string, Copilot>();

/** An agent reads its model and key as it starts, so a change of either ends the idle ones. */
export async function closeIdleCopilots(): Promise<void> {
  await Promise.all([...copilots.values()].filter((copilot) => !copilot.isBusy()).map((copilot) => copilot.close()));
}
