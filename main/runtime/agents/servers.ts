import { z } from 'zod';
import { hostedProviders } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import type { UserConfig } from '#shared/schemas/settings.ts';
import { exportedKey } from './keys.ts';
import type { Provider } from './upstream.ts';

/** The servers that the user has described, with the one in use first. */
export function savedServers({ model, providers = {} }: UserConfig): (Provider & { base_url: string })[] {
  const inUse = (name: string): boolean => !!model?.startsWith(`${name}/`);
  return Object.entries(providers)
    .flatMap(([name, { base_url, ...rest }]) =>
      base_url && (inUse(name) || !hostedProviders[name]) ? [{ ...rest, name, base_url }] : [],
    )
    .toSorted((a, b) => Number(inUse(b.name)) - Number(inUse(a.name)));
}

/** What the user has written about a server holds for its host and port only, so that its key goes nowhere else. */
function serverAt(config: UserConfig, baseUrl: string): Provider | undefined {
  const same = savedServers(config).filter(({ base_url }) => new URL(base_url).origin === new URL(baseUrl).origin);
  return same.find(({ base_url }) => base_url === baseUrl) ?? same[0];
}

/** Chooses a model of the server at `baseUrl`. One that is saved already keeps its name and settings. */
export function withServedModel(config: UserConfig, model: string, baseUrl: string): UserConfig {
  const slash = model.indexOf('/');
  const { name, ...settings } = serverAt(config, baseUrl) ?? { name: model.slice(0, slash) };
  const providers = { ...config.providers, [name]: { ...settings, base_url: baseUrl } };
  return { ...config, model: name + model.slice(slash), providers };
}

const listSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

export async function servedModels(config: UserConfig, baseUrl: string): Promise<string[]> {
  const url = `${baseUrl.replace(/\/$/, '')}/models`;
  const key = exportedKey(serverAt(config, baseUrl)?.key_env, process.env);
  try {
    const headers = key ? { authorization: `Bearer ${key}` } : undefined;
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(5000) });
    return listSchema.parse(await response.json()).data.map(({ id }) => id);
  } catch {
    throw new BelayError(
      'missing_model',
      `${url} did not answer with a list of models. Start the server, and check the address: it usually ends in /v1.`,
    );
  }
}
