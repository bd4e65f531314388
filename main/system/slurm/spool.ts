import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Problem } from '#shared/errors.ts';
import { isFile, makePrivateFolder, namesIn } from '../files/folders.ts';
import { readFrom } from '../files/read-from.ts';
import { scancel } from './commands.ts';
import { Journal } from './journal.ts';

/** What the runner writes. */
export type Order<Work> =
  { kind: 'run'; id: string; work: Work } | { kind: 'submitted'; job: string } | { kind: 'alive' | 'end' };

/** What the node writes. */
export type NodeEvent =
  | { kind: 'began'; job: string; node: string }
  | { kind: 'started' | 'finished' | 'suspended'; id: string }
  | { kind: 'failed'; id: string; problem: Problem }
  | { kind: 'ended'; signalled: boolean };

export const logName = 'slurm.log';
export const pollMs = 100;

/**
 * The folder through which a runner and one Slurm job talk, on the file system that they share. No sandbox can see it.
 * It is made before the job is submitted, and named as the job is, so a runner that takes over finds both.
 */
export class Spool<Work = unknown> {
  readonly folder: string;
  readonly orders: Order<Work>[] = [];
  readonly events: NodeEvent[] = [];
  #isGone = false;
  #closing: Promise<void> | undefined;
  readonly #orders: Journal<Order<Work>>;
  readonly #events: Journal<NodeEvent>;

  constructor(folder: string) {
    this.folder = folder;
    this.#orders = new Journal(this.file('orders'));
    this.#events = new Journal(this.file('events'));
    this.refresh();
  }

  /** Every file is made by the runner, since NFS may go on saying for a minute that one is missing. */
  static create<Work>(parent: string): Spool<Work> {
    const folder = makePrivateFolder(join(parent, `belay-${randomUUID()}`));
    for (const name of ['events', 'unclaimed', 'orders']) writeFileSync(join(folder, name), '');
    return new Spool(folder);
  }

  static allIn<Work>(parent: string): Spool<Work>[] {
    return namesIn(parent).map((name) => new Spool(join(parent, name)));
  }

  get name(): string {
    return basename(this.folder);
  }

  get isClosed(): boolean {
    return this.#isGone || this.orders.some(({ kind }) => kind === 'end');
  }

  /** The end of what Slurm, and Belay's program on the node, have printed. */
  get log(): string {
    return readFrom(this.file(logName), 0, 4000).bytes.toString().trim();
  }

  file(name: string): string {
    return join(this.folder, name);
  }

  refresh(): void {
    for (let more; (more = this.#orders.take())?.length !== 0; this.orders.push(...more))
      if (!more) return void (this.#isGone = true);
    this.events.push(...(this.#events.take() ?? []));
  }

  find<Kind extends NodeEvent['kind']>(kind: Kind, id?: string): (NodeEvent & { kind: Kind }) | undefined {
    return this.events.find(
      (event): event is NodeEvent & { kind: Kind } => event.kind === kind && (!('id' in event) || event.id === id),
    );
  }

  order(order: Order<Work>): void {
    this.#orders.append(order);
    this.refresh();
  }

  tell(event: NodeEvent): void {
    if (isFile(this.#events.path)) this.#events.append(event);
  }

  /** True for one job only: not for the same one after a requeue, nor for a twin that a lost reply to `sbatch` left. */
  claim(): boolean {
    try {
      renameSync(this.file('unclaimed'), this.file('claimed'));
      return true;
    } catch {
      return false;
    }
  }

  /** Ends the job, and waits a little for its node to let go of the workspace. One that Slurm starts later does nothing. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  remove(): void {
    try {
      rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // NFS keeps a file that the node still has open. The rest goes when the workspace is next opened.
    }
  }

  async #close(): Promise<void> {
    this.refresh();
    const isIdle = this.orders.every((it) => it.kind !== 'run' || this.find('finished', it.id));
    try {
      if (!this.isClosed) this.order({ kind: 'end' });
    } catch {
      // On a full disk, `scancel` has to do it alone.
    }
    // A job that leaves by itself counts as completed, and costs the controller no call.
    if (isIdle) await this.#nodeLeaves(2000);
    if (isIdle && this.find('ended')?.signalled === false) return;
    await scancel(this.name);
    await this.#nodeLeaves(5000);
  }

  async #nodeLeaves(waitMs: number): Promise<void> {
    for (let waited = 0; waited < waitMs && this.find('began') && !this.find('ended'); waited += pollMs / 4) {
      await delay(pollMs / 4);
      this.refresh();
    }
  }
}

/** Cancels the Slurm jobs whose spools are in `parent`. */
export async function cancelJobsIn(parent: string): Promise<void> {
  await Promise.all(Spool.allIn(parent).map((spool) => spool.close().then(() => spool.remove())));
}
