import { stripVTControlCharacters } from 'node:util';

/** Text from an agent or a repository must not be able to move the cursor or retitle the window. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}
