import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
} from 'node:fs';
import type { ZodType } from 'zod';
import { BelayError, type ErrorCode } from '#shared/errors.ts';
import { isInsideOn } from '../platform/folders.ts';

export function namesIn(folder: string): string[] {
  return isFolder(folder) ? readdirSync(folder).toSorted() : [];
}

export function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

export function isInside(folder: string, path: string): boolean {
  return isInsideOn(process.platform, folder, path);
}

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

/** Reads a file that a sandbox wrote, which may be a link to anywhere, a pipe, or endless. Null unless it is plain. */
export function readSandboxedFile(path: string, maxBytes: number): Buffer | 'too_large' | null {
  let fd: number;
  try {
    // Windows has no O_NOFOLLOW.
    if (lstatSync(path).isSymbolicLink()) return null;
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return null;
  }
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) return null;
    return stats.size > maxBytes ? 'too_large' : readFileSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** The bytes from `offset` on, or the last `maxBytes` of them, with the offset at which they start. */
export function readFrom(path: string, offset: number, maxBytes: number): { bytes: Buffer; start: number } {
  if (!isFile(path)) return { bytes: Buffer.alloc(0), start: offset };
  const fd = openSync(path, 'r');
  try {
    const { size } = fstatSync(fd);
    const start = Math.min(size, Math.max(offset, size - maxBytes));
    const bytes = Buffer.alloc(size - start);
    return { bytes: bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start)), start };
  } finally {
    closeSync(fd);
  }
}

/** For Belay's own small files of marks and preferences. Null when the file is missing or damaged. */
export function readJson<T>(path: string, schema: ZodType<T>): T | null {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return null;
  }
}
