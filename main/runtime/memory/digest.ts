import { createHash } from 'node:crypto';

/** Twelve hex digits that name a text. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
