import { appendFileSync, closeSync, fstatSync, openSync } from 'node:fs';

/** An append-only file that stops growing at its limit, and says so. */
export class CappedLog implements Disposable {
  readonly #fd: number;
  readonly #maxBytes: number;
  readonly #notice: string;
  #bytes: number;
  /** A failed write. Writers are stream callbacks, so it is kept for the owner to raise. */
  error: unknown = null;

  constructor(path: string, maxBytes: number, notice: string) {
    this.#fd = openSync(path, 'a', 0o600);
    this.#bytes = fstatSync(this.#fd).size;
    this.#maxBytes = maxBytes;
    this.#notice = notice;
  }

  get full(): boolean {
    return this.#bytes >= this.#maxBytes;
  }

  write(text: string): void {
    if (this.full) return;
    this.#bytes += Buffer.byteLength(text);
    this.writePastCap(this.full ? text + this.#notice : text);
  }

  writePastCap(text: string): void {
    try {
      appendFileSync(this.#fd, text);
    } catch (error) {
      this.error = error;
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.#fd);
  }
}
