import { BelayError } from '#shared/errors.ts';
import { fold, initialState } from '#shared/ledger/fold.ts';
import { envelopeSchema, ledgerVersion, rowBodies, type Row, type RowType } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { parseJson } from '#shared/text.ts';
import { readFrom } from '../files/read-from.ts';

export interface LedgerExtent {
  /** The length of the whole rows. Anything after it is a torn last row. */
  bytes: number;
  lastSeq: number;
  newestVersion: number;
}

const newline = 0x0a;

/** `offset` is the `bytes` of an earlier read, for a reader that follows the ledger. */
export function readLedger(path: string, offset = 0): LedgerExtent & { rows: Row[] } {
  const rows: Row[] = [];
  return { ...scan(path, offset, (row) => rows.push(row)), rows };
}

/** Folds each row as it is parsed, and keeps only those that the state does. */
export function foldLedgerFile(path: string): LedgerExtent & { state: CampaignState } {
  const noStart = (): BelayError =>
    new BelayError('bad_ledger', `${path}: line 1 is not the start of a campaign. The file has been left as it is.`);
  let state: CampaignState | undefined;
  const extent = scan(path, 0, (row) => {
    if (state) fold(state, row);
    else if (row.type === 'started') state = initialState(row);
    else throw noStart();
  });
  if (!state) throw noStart();
  return { ...extent, state };
}

function scan(path: string, offset: number, take: (row: Row) => void): LedgerExtent {
  const { bytes: buffer } = readFrom(path, offset, Infinity);
  const extent: LedgerExtent = { bytes: 0, lastSeq: 0, newestVersion: ledgerVersion };
  for (let end = buffer.indexOf(newline); end !== -1; end = buffer.indexOf(newline, end + 1)) {
    // Trimming also drops the byte-order mark or carriage return of an editor that was used to mend a line.
    const text = buffer.toString('utf8', extent.bytes, end).trim();
    if (text !== '' && !parseRow(text, extent, take)) {
      throw new BelayError(
        'bad_ledger',
        `${path}: line ${lineAt(path, offset + end)} is damaged. The file has been left as it is. Restore or delete that line to open the campaign.`,
      );
    }
    extent.bytes = end + 1;
  }
  return { ...extent, bytes: offset + extent.bytes };
}

/** Counted from the top of the file, wherever the read began. */
function lineAt(path: string, position: number): number {
  const before = readFrom(path, 0, Infinity).bytes.subarray(0, position);
  return before.reduce((line, byte) => (byte === newline ? line + 1 : line), 1);
}

/** False if the row is damaged. */
function parseRow(text: string, extent: LedgerExtent, take: (row: Row) => void): boolean {
  const json = parseJson(text);
  const envelope = envelopeSchema.safeParse(json).data;
  if (!envelope) return false;
  extent.lastSeq = envelope.seq;
  extent.newestVersion = Math.max(extent.newestVersion, envelope.v);
  if (!Object.hasOwn(rowBodies, envelope.type)) return true;
  const body = rowBodies[envelope.type as RowType].safeParse(json).data;
  if (body) take({ ...envelope, ...body } as Row);
  // A later version may have changed the shape of a row that this one knows.
  return body !== undefined || envelope.v > ledgerVersion;
}
