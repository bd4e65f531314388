import { writeFileSync as writeAtomically } from 'atomically';
import { z } from 'zod';
import { readJson } from '#main/system/files/json.ts';
import { takeLease } from '#main/system/files/lease.ts';
import { parseJson } from '#shared/text.ts';
import { plainBody, readAtMost, send } from './client.ts';
import { GatewayError } from './failure.ts';
import type { Credential, Grant } from './upstream.ts';

export interface Tokens {
  access: string;
  refresh: string | undefined;
  /** In milliseconds since the epoch. */
  expiresAt: number | undefined;
  /** Sent with every request. */
  headers?: Record<string, string>;
}

export interface RenewedTokens {
  access: string;
  refresh: string;
  expiresAt: number;
  idToken: string | undefined;
}

export type LoginFile = Record<string, unknown>;
export const loginFileSchema = z.record(z.string(), z.unknown());

/** How one program keeps its login, and how its maker renews one. */
export interface LoginFormat {
  /** Null if the file holds no such login. */
  read(file: LoginFile): Tokens | null;
  write(file: LoginFile, renewed: RenewedTokens): LoginFile;
  /** Where the refresh token goes, and the other fields that go with it. */
  renewal(file: LoginFile): { url: string; as: 'json' | 'form'; fields: Record<string, string> };
}

const answerSchema = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().nullish(),
  id_token: z.string().nullish(),
  expires_in: z.number().nullish(),
});

const renewAheadMs = 60_000;
const renewalMs = 30_000;

/** A login in a file that no sandbox can see. A refresh token works once, so only the holder of the file's lease renews. */
export class Subscription implements Credential {
  readonly secrets: string[] = [];
  readonly #path: string;
  readonly #format: LoginFormat;
  /** A renewal that could not be written, as on a full disk, and the file that it was to replace. */
  #unsaved: { file: LoginFile; over: string } | null = null;

  constructor(path: string, format: LoginFormat) {
    this.#path = path;
    this.#format = format;
    this.#tokensIn(this.#readFile());
  }

  async grant(refused?: string): Promise<Grant> {
    const isGood = ({ access, expiresAt = Infinity }: Tokens): boolean =>
      access !== refused && expiresAt > Date.now() + renewAheadMs;
    let { tokens } = this.#current();
    if (!isGood(tokens)) {
      using lease = await takeLease(`${this.#path}.lease`, renewalMs * 1.5);
      if (!lease) throw new GatewayError('outage', 'Another run of Belay has not finished renewing the login.');
      const latest = this.#current();
      tokens = isGood(latest.tokens) ? latest.tokens : await this.#renew(latest.file, latest.tokens);
    }
    return { secret: tokens.access, bearer: true, headers: tokens.headers };
  }

  #current(): { file: LoginFile; tokens: Tokens } {
    const stored = this.#readFile();
    const unsaved = this.#unsaved?.over === JSON.stringify(stored) ? this.#unsaved.file : null;
    if (unsaved) this.#save(unsaved);
    const file = unsaved ?? stored;
    const tokens = this.#tokensIn(file);
    if (!tokens) throw new GatewayError('login', `${this.#path} holds no login.`);
    return { file, tokens };
  }

  #readFile(): LoginFile {
    return readJson(this.#path, loginFileSchema) ?? {};
  }

  #tokensIn(file: LoginFile): Tokens | null {
    const tokens = this.#format.read(file);
    for (const secret of [tokens?.access, tokens?.refresh])
      if (secret && !this.secrets.includes(secret)) this.secrets.push(secret);
    return tokens;
  }

  /** The agent's leaving does not cut this short, since the old refresh token may be spent already. */
  async #renew(file: LoginFile, { refresh }: Tokens): Promise<Tokens> {
    if (!refresh) throw new GatewayError('login', 'The login has expired, and has no token to renew it with.');
    const { url, as, fields } = this.#format.renewal(file);
    const form = { grant_type: 'refresh_token', refresh_token: refresh, ...fields };
    const answer = await send(new URL(url), {
      method: 'POST',
      headers: {
        'content-type': as === 'json' ? 'application/json' : 'application/x-www-form-urlencoded',
        'user-agent': 'belay',
      },
      body: as === 'json' ? JSON.stringify(form) : new URLSearchParams(form).toString(),
      signal: AbortSignal.timeout(renewalMs),
    });
    const { statusCode: status = 0 } = answer;
    const given = answerSchema.safeParse(parseJson(String(await readAtMost(plainBody(answer), 1024 ** 2)))).data;
    if (!given) {
      const kind = [400, 401, 403].includes(status) ? 'login' : 'outage';
      throw new GatewayError(kind, `${new URL(url).host} answered ${status} when asked to renew the login.`);
    }
    const stored = this.#readFile();
    const renewed = this.#format.write(
      { ...file, ...stored },
      {
        access: given.access_token,
        refresh: given.refresh_token || refresh,
        expiresAt: Date.now() + (given.expires_in ?? 3600) * 1000,
        idToken: given.id_token ?? undefined,
      },
    );
    // Unless the user has signed out meanwhile.
    if (this.#format.read(stored)) this.#save(renewed);
    return this.#current().tokens;
  }

  #save(file: LoginFile): void {
    try {
      writeAtomically(this.#path, JSON.stringify(file), { mode: 0o600, timeout: 200 });
      this.#unsaved = null;
    } catch {
      this.#unsaved = { file, over: JSON.stringify(this.#readFile()) };
    }
  }
}
