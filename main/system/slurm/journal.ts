import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { parseJson } from '#shared/text.ts';

const mostBytesAtOnce = 4 * 1024 ** 2;

/**
 * JSON Lines that one machine appends to and another follows. The file is opened afresh each time, since that is when NFS
 * promises to show what another machine has written.
 */
export class Journal<Entry> {
  readonly path: string;
  #offset = 0;

  constructor(path: string) {
    this.path = path;
  }

  append(entry: Entry): void {
    appendFileSync(this.path, `${JSON.stringify(entry)}\n`);
  }

  /** The next whole entries, or null if the file is gone. */
  take(): Entry[] | null {
    let bytes: Buffer;
    try {
      bytes = this.#read();
    } catch (error) {
      if (/^(ENOENT|ESTALE)$/.test((error as NodeJS.ErrnoException).code ?? '')) return null;
      throw error;
    }
    // A file's new size can arrive before its bytes, which read as zeros until then.
    const arrived = bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes;
    const length = arrived.lastIndexOf('\n') + 1;
    this.#offset += length;
    const lines = arrived.toString('utf8', 0, length).split('\n').slice(0, -1);
    // A writer that was killed may have left half a line.
    return lines.flatMap((line) => (parseJson(line) as Entry | undefined) ?? []);
  }

  #read(): Buffer {
    const fd = openSync(this.path, 'r');
    try {
      const bytes = Buffer.alloc(Math.max(0, Math.min(mostBytesAtOnce, fstatSync(fd).size - this.#offset)));
      return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, this.#offset));
    } finally {
      closeSync(fd);
    }
  }
}
