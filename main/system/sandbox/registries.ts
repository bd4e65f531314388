import { hostSchema } from '#shared/schemas/settings.ts';

/** Where the user's package managers download from, and the variables that tell them so inside a sandbox. */
export interface Registries {
  hosts: string[];
  env: Record<string, string>;
}

/** A URL's host and port, as an allow-list entry. */
export function hostOf(url: string): string | undefined {
  if (!URL.canParse(url)) return undefined;
  const { hostname, port, protocol } = new URL(url);
  return hostSchema.safeParse(`${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`).data;
}
