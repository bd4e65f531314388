import { z } from 'zod';
import { hostedProviders } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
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

const listSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

export async function servedModels(baseUrl: string): Promise<string[]> {
  const url = `${baseUrl.replace(/\/$/, '')}/models`;
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
    return listSchema.parse(await response.json()).data.map(({ id }) => id);
  } catch {
    throw new BelayError(
      'missing_model',
      `${url} did not answer with a list of models. Start the server, and check the address: it usually ends in /v1.`,
    );
  }
}
