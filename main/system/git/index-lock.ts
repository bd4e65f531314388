import {
  closeSync,
  copyFileSync,
  openSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { git, type GitOptions, type GitResult } from './git.ts';

// Git's own locks do not name their owner. This text lets Belay recognise its own lock after it has been killed.
const signature = 'Belay is merging. If it was cut short, `belay status` puts things right.\n';

function sign(lock: number): void {
  try {
    writeFileSync(lock, signature);
  } finally {
    closeSync(lock);
  }
}

/** Git's lock on a checkout's index, held across several commands that work on a copy. Needs the landing lease. */
export class IndexLock implements Disposable {
  readonly checkout: string;
  readonly #index: string;
  readonly #copy: string;

  constructor(checkout: string, gitDir: string) {
    this.checkout = checkout;
    this.#index = join(gitDir, 'index');
    this.#copy = join(gitDir, 'index.belay');
    const lock = `${this.#index}.lock`;
    const fresh = existsSync(lock) ? null : openSync(lock, 'wx');
    if (fresh === null && readFileSync(lock, 'utf8') !== signature)
      throw new BelayError('checkout_busy', lockedWords(lock));
    try {
      if (fresh !== null) sign(fresh);
      this.#makeCopy();
    } catch (error) {
      // On a full disk, an empty lock would be left to stop every git command.
      this[Symbol.dispose]();
      throw error;
    }
  }

  #makeCopy(): void {
    this.#removeCopy();
    if (!existsSync(this.#index)) return;
    copyFileSync(this.#index, this.#copy);
    // Git trusts an entry's timestamp only if it is older than the index's own.
    const seconds = Math.floor(statSync(this.#index).mtimeMs / 1000);
    utimesSync(this.#copy, seconds, seconds);
  }

  git(args: string[], options: GitOptions = {}): Promise<GitResult> {
    return git(this.checkout, args, { ...options, env: { GIT_INDEX_FILE: this.#copy } });
  }

  /** Makes the copy the real index. The lock is still held. */
  publish(): void {
    renameSync(this.#copy, this.#index);
  }

  #removeCopy(): void {
    for (const path of [this.#copy, `${this.#copy}.lock`]) rmSync(path, { force: true });
  }

  [Symbol.dispose](): void {
    this.#removeCopy();
    rmSync(`${this.#index}.lock`, { force: true });
  }
}

export const lockedWords = (lock: string): string => `${lock} exists. If no other git command is running, delete it.`;
