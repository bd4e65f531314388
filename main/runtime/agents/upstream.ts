import { hostedProviders } from '#shared/agents/providers.ts';
import type { ProviderSettings } from '#shared/schemas/settings.ts';
import { free, type Price } from '../gateway/price.ts';
import type { ModelApi } from '../gateway/routes.ts';
import type { Upstream } from '../gateway/upstream.ts';
import { listedModel } from './catalogue.ts';

/** A provider, with what the user's `[providers]` says of it. */
export interface Provider extends ProviderSettings {
  name: string;
}

export function isOnLoopback({ base_url }: ProviderSettings): boolean {
  return !!base_url && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(base_url).hostname);
}

/** A provider's `base_url` may or may not end in its API's version. */
export function withVersion(baseUrl: string, version: string): string {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/v1(beta)?)?\/?$/, version);
  return url.href;
}

export function baseUrlOf({ name, base_url }: Provider, api: ModelApi): string {
  if (base_url) return base_url;
  const hosted = hostedProviders[name]?.baseUrl ?? '';
  if (name !== 'opencode') return hosted;
  return `${hosted}/${api === 'messages' ? 'anthropic/v1' : api === 'gemini' ? 'google/v1beta' : 'openai/v1'}`;
}

/** The variable that holds the key. A server of the user's choosing is never sent a hosted provider's unasked. */
export function keyVariableOf({ name, base_url, key_env }: Provider): string | undefined {
  return key_env ?? (base_url ? undefined : hostedProviders[name]?.keyVariable);
}

/** The user's price, else the listed one. `chosen` may be a dearer way to run the model that a request names. */
export function pricesOf(provider: Provider, chosen: string | undefined): Upstream['priceOf'] {
  const listed = (id: string): Price | undefined => {
    const variant = chosen ? listedModel(provider.name, chosen) : undefined;
    if (variant?.sentAs === id) return variant.price;
    return (listedModel(provider.name, id) ?? listedModel(provider.name, id.replace(/-\d{4}-?\d\d-?\d\d$/, '')))?.price;
  };
  return (model) => provider.price ?? listed(model) ?? (isOnLoopback(provider) ? free : null);
}
