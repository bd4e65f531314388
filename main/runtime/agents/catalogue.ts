import { hostedProviders } from '#shared/agents/providers.ts';
import type { Price } from '../gateway/price.ts';
import models from './models.json' with { type: 'json' };

export interface ListedModel {
  context: number;
  price?: Price;
  /** The provider's name for it, where this is a faster or cheaper way to run another model. */
  sentAs?: string;
}

/** The list that is built into OpenCode, newest first: what each provider offers on a key, and ChatGPT on a login. */
export interface Catalogue {
  key: Record<string, Record<string, ListedModel>>;
  chatgpt: string[];
}

export const catalogue: Catalogue = models;

export function listedModel(provider: string, id: string): ListedModel | undefined {
  const listed = catalogue.key[provider] ?? {};
  return Object.hasOwn(listed, id) ? listed[id] : undefined;
}

/** The default comes first. */
export function hostedModels(provider: string, on: 'key' | 'chatgpt' = 'key'): string[] {
  const offered = on === 'chatgpt' ? catalogue.chatgpt : Object.keys(catalogue.key[provider] ?? {});
  const first =
    offered.find((id) => id === hostedProviders[provider]?.suggestedModel) ??
    offered.find((id) => !listedModel(provider, id)?.sentAs);
  return first ? [first, ...offered.filter((id) => id !== first)] : offered;
}
