import { loadUserConfig, userConfigPath } from '#main/system/settings/load.ts';
import { BelayError } from '#shared/errors.ts';
import { hostedForges, type ForgeKind } from '#shared/schemas/forges.ts';

/** A forge that the user has named, or one of the two that need no naming. Belay talks to no other. */
export interface Site {
  /** Its key under `[forges]`. */
  host: string;
  kind: ForgeKind;
  /** With no slash at its end. */
  url: string;
  tokenEnv?: string;
}

/** A repository, or a page of one. */
export interface Address {
  site: Site;
  path: string;
}

const otherNames: Record<string, string> = {
  'www.github.com': 'github.com',
  'ssh.github.com': 'github.com',
  'www.gitlab.com': 'gitlab.com',
  'altssh.gitlab.com': 'gitlab.com',
};

export function knownSites(): Site[] {
  const own = Object.entries(loadUserConfig().forges ?? {}).map(([key, { kind, url, token_env }]): Site => {
    const host = key.toLowerCase();
    const { href } = new URL(url ?? `https://${host}`);
    return { host, kind: kind ?? hostedForges[host] ?? 'gitea', url: href.replace(/\/+$/, ''), tokenEnv: token_env };
  });
  const hosted = Object.entries(hostedForges).map(([host, kind]) => ({ host, kind, url: `https://${host}` }));
  return [...own, ...hosted.filter(({ host }) => !own.some((site) => site.host === host))];
}

/** A remote's URL in any of git's spellings, or a page's. Null for a folder. */
export function parseUrl(written: string): URL | null {
  const [, host, path] = /^(?:[^@/]+@)?([^:/@]{2,}):(?!\/\/)\/?(.*)$/.exec(written) ?? [];
  const text = host ? `ssh://${host}/${path}` : written;
  const url = URL.canParse(text) ? new URL(text) : null;
  return url?.hostname ? url : null;
}

/** Null unless it is on a known forge. A web address must match the port too, since another port is another server. */
export function addressOf(written: string, sites: Site[]): Address | null {
  const url = parseUrl(written);
  if (!url) return null;
  const onWeb = /^https?:$/.test(url.protocol);
  const given = (onWeb ? url.host : url.hostname).toLowerCase();
  const name = Object.hasOwn(otherNames, given) ? otherNames[given] : given;
  const site =
    sites.find(({ host }) => host === name) ??
    sites.find((it) => new URL(it.url)[onWeb ? 'host' : 'hostname'] === name);
  if (!site) return null;
  const prefix = new URL(`${site.url}/`).pathname;
  const path = url.pathname.slice(onWeb && url.pathname.startsWith(prefix) ? prefix.length : 1);
  return { site, path: path.replace(/\/+$/, '').replace(/\.git$/, '') };
}

/** The path becomes part of an API's address, where it must not lead anywhere else. */
export function isRepositoryPath({ site, path }: Address): boolean {
  const names = path.split('/');
  const fits = site.kind === 'gitlab' ? names.length >= 2 : names.length === 2;
  return fits && names.every((name) => /^(?!\.+$)[\w.+-]+$/.test(name));
}

/** The forge that a ledger names, as the settings have it now. */
export function siteAt(url: string, sites: Site[]): Site {
  const site = sites.find((it) => it.url === url);
  if (site) return site;
  throw unknownForge(url);
}

export function unknownForge(written: string): BelayError {
  const url = parseUrl(written);
  const host = url && /^https?:$/.test(url.protocol) ? url.host : url?.hostname;
  const address = url?.protocol === 'http:' ? url.origin : `https://${host}`;
  return new BelayError(
    'bad_settings',
    `Belay does not know the forge at ${host}, and has sent it nothing. If you trust it, add this to ${userConfigPath()}:\n\n[forges."${host}"]\nkind = "gitea"  # or github, gitlab\nurl = "${address}"\ntoken_env = "FORGE_TOKEN"`,
  );
}
