import { z } from 'zod';

// The remedy for a problem depends on where its reader is: a command in a terminal, and a button in the panel.

/** A button only ever leads somewhere. What happens there is for the user to decide. */
export const remedyButtonSchema = z.discriminatedUnion('to', [
  z.object({ to: z.enum(['settings', 'folder']) }),
  z.object({ to: z.literal('campaign'), id: z.string() }),
  z.object({ to: z.literal('file'), path: z.string() }),
]);
export type RemedyButton = z.infer<typeof remedyButtonSchema>;

/** What a row of the ledger keeps beside a message. */
export const panelFields = { panel: z.string().optional(), button: remedyButtonSchema.optional() };

export interface Advice {
  /** For a terminal, and for the panel too unless `panel` is set. */
  message: string;
  panel?: string;
  button?: RemedyButton;
}

export function byDoor(terminal: string, panel: string, button?: RemedyButton): Advice {
  return { message: terminal, panel, button };
}

/** The first button among the parts is the whole's. */
export function joinAdvice(parts: readonly (string | Advice)[], separator = ''): Advice {
  const all = parts.map((part): Advice => (typeof part === 'string' ? { message: part } : part));
  const message = all.map((part) => part.message).join(separator);
  const panel = all.map((part) => part.panel ?? part.message).join(separator);
  const button = all.find((part) => part.button)?.button;
  return { message, ...(panel !== message && { panel }), ...(button && { button }) };
}

/** A template whose values may differ by door: advise`${name} is running. ${remedies.watch(id)}`. */
export function advise(texts: TemplateStringsArray, ...values: (string | Advice)[]): Advice {
  return joinAdvice(texts.flatMap((text, index) => [text, values[index] ?? '']));
}

export function inPanel({ message, panel = message, button }: Advice): Advice {
  return { message: panel, ...(button && { button }) };
}
