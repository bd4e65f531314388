import type { Connection, Forge } from './forge.ts';
import { forgeFetch } from './http.ts';
import type { Site } from './sites.ts';
import { findToken } from './token.ts';

/** A forge, signed in to if the user has a token for it. */
export interface Session {
  site: Site;
  token: string | null;
  forge: Forge;
  signal: AbortSignal;
}

const clients: Record<Site['kind'], () => Promise<{ connect: (connection: Connection) => Forge }>> = {
  github: () => import('./github.ts'),
  gitlab: () => import('./gitlab.ts'),
  gitea: () => import('./gitea.ts'),
};

function apiUrlOf({ kind, url }: Site): string {
  if (kind === 'github' && /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/.test(url)) return url.replace('://', '://api.');
  return `${url}/api/${{ github: 'v3', gitlab: 'v4', gitea: 'v1' }[kind]}`;
}

export async function connect(site: Site, signal: AbortSignal, waitsMs = [500, 2000]): Promise<Session> {
  const [token, client] = await Promise.all([findToken(site), clients[site.kind]()]);
  const apiUrl = apiUrlOf(site);
  const forge = client.connect({ apiUrl, fetch: forgeFetch({ site, token, apiUrl, signal, waitsMs }) });
  return { site, token, forge, signal };
}
