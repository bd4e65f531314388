import { readFileSync, statSync } from 'node:fs';
import { BelayError, type ErrorCode } from '#shared/errors.ts';

/** Reads a file that a person wrote. A byte-order mark is kept, so that writing the text back changes nothing. */
export function readUserText(path: string, maxBytes: number, code: ErrorCode): string {
  if (statSync(path).size > maxBytes) {
    throw new BelayError(code, `${path} is larger than the limit of ${maxBytes / 1024} KB. Split or shorten it.`);
  }
  const bytes = readFileSync(path);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new BelayError(code, `${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, '');
}
