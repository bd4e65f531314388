import { writeFileSync as writeAtomically } from 'atomically';
import { appendFileSync, closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync } from 'node:fs';
import { BelayError } from '#shared/errors.ts';
import { fold } from '#shared/ledger/fold.ts';
import { ledgerVersion, type Entry, type Row, type RowType } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { summarize, type Campaign } from '#shared/ledger/summary.ts';
import { reserveRoom } from '../files/disk-space.ts';
import { makePrivateFolder } from '../files/folders.ts';
import { takeLease, type Lease } from '../files/lease.ts';
import { systemClock, type Clock } from '../platform/clock.ts';
import type { CampaignFiles } from './campaign-files.ts';
import { foldLedgerFile } from './ledger-reader.ts';
import { cacheSummary, stampOf } from './summary-cache.ts';

function stamp<T extends RowType>(entry: Entry<T>, seq: number, clock: Clock): Row<T> {
  return { v: ledgerVersion, seq, at: new Date(clock.now()).toISOString(), ...entry };
}

/** The one writer of a campaign's ledger. It exists only while it holds the campaign's lease. */
export class Ledger implements Disposable {
  readonly files: CampaignFiles;
  readonly state: CampaignState;
  readonly clock: Clock;
  onRow: (row: Row) => void = () => {};
  /** Takes the project's secrets out of a row before it is written. */
  redact: (entry: Entry) => Entry = (entry) => entry;
  readonly #lease: Lease;
  readonly #fd: number;
  #bytes: number;
  #seq: number;
  #reserve: Disposable | null = null;
  #caching: NodeJS.Immediate | null = null;

  private constructor(files: CampaignFiles, lease: Lease, clock: Clock) {
    const { state, bytes, lastSeq, newestVersion } = foldLedgerFile(files.ledger);
    if (newestVersion > ledgerVersion) {
      throw new BelayError('bad_ledger', `${files.ledger} was written by a newer Belay. Upgrade to continue it.`);
    }
    this.files = files;
    this.state = state;
    this.clock = clock;
    this.#lease = lease;
    this.#bytes = bytes;
    this.#seq = lastSeq;
    this.#fd = openSync(files.ledger, 'a');
  }

  /** The opening rows appear together or not at all, so no reader meets half a campaign. */
  static async create(
    files: CampaignFiles,
    opening: [Entry<'started'>, ...Entry[]],
    clock = systemClock,
  ): Promise<Ledger> {
    for (const folder of [files.inbox, files.output]) makePrivateFolder(folder);
    const text = opening.map((entry, index) => `${JSON.stringify(stamp(entry, index + 1, clock))}\n`).join('');
    // Before the ledger exists, so that a disk with no room for an ending refuses the start.
    const reserve = reserveRoom(files.folder);
    try {
      const write = (): void => writeAtomically(files.ledger, text, { mode: 0o600 });
      const ledger = await Ledger.#withLease(files, undefined, clock, write);
      if (!ledger) throw new Error(`The lease of a new campaign is already held: ${files.lease}`);
      ledger.#reserve = reserve;
      return ledger;
    } catch (error) {
      reserve[Symbol.dispose]();
      throw error;
    }
  }

  /** Null while another process holds the lease. */
  static open(files: CampaignFiles, waitMs?: number, clock = systemClock): Promise<Ledger | null> {
    return Ledger.#withLease(files, waitMs, clock, () => {});
  }

  static async #withLease(
    files: CampaignFiles,
    waitMs: number | undefined,
    clock: Clock,
    prepare: () => void,
  ): Promise<Ledger | null> {
    const lease = await takeLease(files.lease, waitMs);
    if (!lease) return null;
    try {
      prepare();
      return new Ledger(files, lease, clock);
    } catch (error) {
      lease[Symbol.dispose]();
      throw error;
    }
  }

  append(entry: Entry): void {
    const row = stamp(this.redact(entry), this.#seq + 1, this.clock);
    const line = Buffer.from(`${JSON.stringify(row)}\n`);
    // Drops the torn row that a crash or a full disk may have left.
    ftruncateSync(this.#fd, this.#bytes);
    appendFileSync(this.#fd, line);
    fdatasyncSync(this.#fd);
    this.#bytes += line.length;
    this.#seq = row.seq;
    fold(this.state, row);
    // Rows come in runs, and what follows them need not wait for this.
    this.#caching ??= setImmediate(() => this.#cache());
    this.onRow(row);
  }

  /** Tells this process's listeners of an ending that the disk has no room for. No row may follow it. */
  tellUnwritten(entry: Entry<'ended'>): void {
    this.#cache();
    const row = stamp(entry, this.#seq + 1, this.clock);
    fold(this.state, row);
    this.onRow(row);
  }

  /** Sets room aside for the ending, in case the disk fills up. A new campaign already has it. */
  reserveRoom(): void {
    this.#reserve ??= reserveRoom(this.files.folder);
  }

  releaseRoom(): void {
    this.#reserve?.[Symbol.dispose]();
    this.#reserve = null;
  }

  summary(): Campaign {
    return summarize(this.state, this.files.ledger);
  }

  [Symbol.dispose](): void {
    this.releaseRoom();
    this.#cache();
    closeSync(this.#fd);
    this.#lease[Symbol.dispose]();
  }

  #cache(): void {
    if (!this.#caching) return;
    clearImmediate(this.#caching);
    this.#caching = null;
    cacheSummary(this.files, stampOf(fstatSync(this.#fd)), this.state);
  }
}
