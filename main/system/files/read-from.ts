import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { isFile } from './folders.ts';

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
