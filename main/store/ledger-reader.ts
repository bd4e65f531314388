import { BelayError } from '#shared/errors.ts';
import { fold, initialState } from '#shared/ledger/fold.ts';
import { envelopeSchema, ledgerVersion, rowBodies, type Row, type RowType } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { readFrom } from './files.ts';

export interface LedgerContents {
  rows: Row[];
  /** The length of the whole rows. Anything after it is a torn last row. */
  bytes: number;
  lastSeq: number;
  newestVersion: number;
}

const newline = 0x0a;

/** `offset` is the `bytes` of an earlier read, for a reader that follows the ledger. */
export function readLedger(path: string, offset = 0): LedgerContents {
  const { bytes: buffer } = readFrom(path, offset, Infinity);
  const contents: LedgerContents = { rows: [], bytes: 0, lastSeq: 0, newestVersion: ledgerVersion };
  for (let line = 1, end = buffer.indexOf(newline); end !== -1; line++, end = buffer.indexOf(newline, end + 1)) {
    const text = buffer.toString('utf8', contents.bytes, end);
    if (text.trim() !== '' && !addRow(contents, text)) {
      throw new BelayError(
        'bad_ledger',
        `${path}: line ${line} is damaged. The file has been left as it is. Restore or delete that line to open the campaign.`,
      );
    }
    contents.bytes = end + 1;
  }
  return { ...contents, bytes: offset + contents.bytes };
}

function addRow(contents: LedgerContents, text: string): boolean {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return false;
  }
  const envelope = envelopeSchema.safeParse(json).data;
  if (!envelope) return false;
  contents.lastSeq = envelope.seq;
  contents.newestVersion = Math.max(contents.newestVersion, envelope.v);
  if (!Object.hasOwn(rowBodies, envelope.type)) return true;
  const body = rowBodies[envelope.type as RowType].safeParse(json).data;
  if (body) contents.rows.push({ ...envelope, ...body } as Row);
  // A later version may have changed the shape of a row that this one knows.
  return body !== undefined || envelope.v > ledgerVersion;
}

export function foldLedger(path: string, [first, ...rest]: Row[]): CampaignState {
  if (first?.type !== 'started') {
    throw new BelayError(
      'bad_ledger',
      `${path}: line 1 is not the start of a campaign. The file has been left as it is.`,
    );
  }
  const state = initialState(first);
  for (const row of rest) fold(state, row);
  return state;
}
