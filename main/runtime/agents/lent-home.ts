import { writeFileSync as writeAtomically } from 'atomically';
import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { takeLease, tryLease, type Lease } from '#main/system/files/lease.ts';
import { readSandboxedFile } from '#main/system/files/sandboxed-file.ts';
import { parseJson } from '#shared/text.ts';
import type { AgentHome, Login } from './profile.ts';

const documentSchema = z.record(z.string(), z.unknown());
type Document = z.infer<typeof documentSchema>;

const tokenKey = /token|access|refresh|expir/i;
const loginBytes = 256 * 1024;
const syncMs = 200;

const leaseOf = ({ path }: Login): string => `${path}.lease`;
const isDocument = (value: unknown): value is Document => documentSchema.safeParse(value).success;

/** What the agent may see of a login. Null if there is none. */
export function readLogin({ path, entry }: Login): Document | null {
  const whole = readJson(path, documentSchema);
  return whole && entry ? (entry in whole ? { [entry]: whole[entry] } : null) : whole;
}

export function tokensIn(login: Document | null): string[] {
  return Object.entries(login ?? {}).flatMap(([key, value]) => {
    if (isDocument(value)) return tokensIn(value);
    return typeof value === 'string' && /token$|^access$|^refresh$|key$/i.test(key) ? value : [];
  });
}

/** Takes only new values for the tokens and dates that the login already has, since the host reads this file too. */
export function withRenewedTokens(kept: Document, theirs: unknown): Document {
  if (!isDocument(theirs)) return kept;
  const renew = (key: string, value: unknown, next: unknown): unknown => {
    if (isDocument(value)) return withRenewedTokens(value, next);
    return tokenKey.test(key) && next && typeof next !== 'object' && typeof next === typeof value ? next : value;
  };
  return Object.fromEntries(Object.entries(kept).map(([key, value]) => [key, renew(key, value, theirs[key])]));
}

/**
 * An agent's settings and login, for as long as its process lives. A refresh token works once, so a renewed one is
 * carried back to Belay's copy at once, and from there to every other run.
 */
export class LentHome implements AsyncDisposable {
  readonly #folder: string;
  readonly #login: Login | null;
  readonly #secrets: string[];
  readonly #timer: NodeJS.Timeout | undefined;
  readonly #atStart: string;
  #lent = '';

  /** The agent must be unable to replace `folder` itself, or the host could be led to read and write elsewhere. */
  constructor(folder: string, home: AgentHome, cwd: string, secrets: string[]) {
    this.#folder = folder;
    this.#login = home.login;
    this.#secrets = secrets;
    rmSync(folder, { recursive: true, force: true });
    makePrivateFolder(folder);
    for (const [name, text] of Object.entries(home.files(cwd))) {
      makePrivateFolder(dirname(join(folder, name)));
      writeFileSync(join(folder, name), text);
    }
    const { login } = home;
    if (login) this.#lend(login, readLogin(login));
    this.#atStart = this.#lent;
    if (login) this.#timer = setInterval(() => this.#trySync(login, () => tryLease(leaseOf(login))), syncMs).unref();
  }

  /** True if Belay's copy is no longer the one that this process started with. */
  get loginWasRenewed(): boolean {
    const kept = this.#login && readLogin(this.#login);
    return !!kept && JSON.stringify(kept) !== this.#atStart;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#timer);
    const lease = this.#login && (await takeLease(leaseOf(this.#login), 5000));
    if (this.#login) this.#trySync(this.#login, () => lease);
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  }

  #trySync(login: Login, lease: () => Lease | null): void {
    try {
      this.#sync(login, lease());
    } catch {
      // A full disk must not keep the agent from being stopped. Until then, the next tick tries again.
    }
  }

  #sync(login: Login, lease: Lease | null): void {
    using held = lease;
    const kept = held && readLogin(login);
    if (!kept) return;
    if (JSON.stringify(kept) !== this.#lent) return this.#lend(login, kept);
    const renewed = withRenewedTokens(kept, this.#readTheirs(login));
    if (JSON.stringify(renewed) === this.#lent) return;
    writeAtomically(login.path, JSON.stringify({ ...readJson(login.path, documentSchema), ...renewed }), {
      mode: 0o600,
    });
    this.#remember(renewed);
  }

  #readTheirs({ path }: Login): unknown {
    const bytes = readSandboxedFile(join(this.#folder, basename(path)), loginBytes);
    return parseJson(String(bytes));
  }

  #lend({ path }: Login, login: Document | null): void {
    if (!login) return;
    // By a rename, which replaces a link and never follows one.
    const draft = join(this.#folder, randomUUID());
    writeFileSync(draft, JSON.stringify(login), { flag: 'wx', mode: 0o600 });
    try {
      renameSync(draft, join(this.#folder, basename(path)));
    } catch {
      // The agent has put a folder in its place, and so has signed itself out.
      rmSync(draft, { force: true });
    }
    this.#remember(login);
  }

  #remember(login: Document): void {
    this.#lent = JSON.stringify(login);
    this.#secrets.push(...tokensIn(login).filter((token) => !this.#secrets.includes(token)));
  }
}
