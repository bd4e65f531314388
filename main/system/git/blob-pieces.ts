import { gitOutput } from './git.ts';

export interface BlobPiece {
  hash: string;
  /** The bytes, as Latin-1. */
  raw: string;
  /** It is all of its blob. */
  whole: boolean;
}

export const pieceBytes = 1024 ** 2;
/** Each piece begins with the end of the one before, so that any text up to this long is whole in one of them. */
export const overlapBytes = 16 * 1024;

/** The content of blobs, in order, a piece at a time however large they are. Any that is missing is passed over. */
export async function* blobPieces(cwd: string, hashes: readonly string[]): AsyncGenerator<BlobPiece> {
  if (hashes.length === 0) return;
  const args = ['cat-file', '--batch=%(objectname) %(objectsize)', '--buffer'];
  let [hash, raw, size, left] = ['', '', 0, 0];
  for await (const chunk of gitOutput(cwd, args, `${hashes.join('\n')}\n`)) {
    for (let at = 0; at < chunk.length;) {
      if (left > 0) {
        const end = Math.min(chunk.length, at + left);
        raw += chunk.toString('latin1', at, end);
        [left, at] = [left - (end - at), end];
        if (left > 0 && raw.length < pieceBytes) continue;
        yield { hash, raw: left > 0 ? raw : raw.slice(0, -1), whole: left === 0 && raw.length === size + 1 };
        raw = left > 0 ? raw.slice(-overlapBytes) : '';
        continue;
      }
      const newline = chunk.indexOf('\n', at);
      raw += chunk.toString('latin1', at, newline < 0 ? chunk.length : newline);
      if (newline < 0) break;
      const [name = '', bytes] = raw.split(' ');
      // Git ends the content with a newline of its own.
      [hash, raw, size, at] = [name, '', Number(bytes), newline + 1];
      left = Number.isNaN(size) ? 0 : size + 1;
    }
  }
}
