import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { isFile, namesIn } from '#main/system/files/folders.ts';
import { GatewayError } from '../gateway/failure.ts';
import type { LoginFormat } from '../gateway/subscription.ts';

const loginSchema = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().nullish(),
  expiry_date: z.number().nullish(),
});

/** Google renews a login only for the client that it was given to. Gemini CLI carries that client's two public values. */
function clientOf(program: string | undefined): Record<string, string> {
  const folder = program && dirname(program);
  const scripts = folder
    ? namesIn(folder)
        .filter((name) => name.endsWith('.js'))
        .map((name) => join(folder, name))
    : [];
  for (const path of scripts.filter(isFile)) {
    const bytes = readFileSync(path);
    const at = bytes.indexOf(' OAUTH_CLIENT_ID = ');
    const near = at === -1 ? '' : bytes.toString('utf8', at, at + 1000);
    const [, client_id, client_secret] =
      /ID = ["']([^"']+)["'].*?OAUTH_CLIENT_SECRET = ["']([^"']+)["']/s.exec(near) ?? [];
    if (client_id && client_secret) return { client_id, client_secret };
  }
  throw new GatewayError(
    'provider',
    'Belay cannot renew a login for this version of Gemini CLI. Have Belay install the version that it is tested with.',
  );
}

export function googleLoginFormat(program: string | undefined): LoginFormat {
  let client: Record<string, string> | undefined;
  return {
    read(file) {
      const login = loginSchema.safeParse(file).data;
      return login
        ? {
            access: login.access_token,
            refresh: login.refresh_token ?? undefined,
            expiresAt: login.expiry_date ?? undefined,
          }
        : null;
    },
    write: (file, { access, refresh, expiresAt, idToken }) => ({
      ...file,
      access_token: access,
      refresh_token: refresh,
      expiry_date: expiresAt,
      ...(idToken && { id_token: idToken }),
    }),
    renewal: () => ({ url: 'https://oauth2.googleapis.com/token', as: 'form', fields: (client ??= clientOf(program)) }),
  };
}
