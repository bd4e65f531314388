import { execa } from 'execa';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { hostedProviders } from '#shared/agents/providers.ts';
import type { Price } from '../gateway/price.ts';
import type { Catalogue, ListedModel } from './catalogue.ts';
import { openCodeBinary, quietOpenCode } from './opencode.ts';

const ratesSchema = z.object({
  input: z.number(),
  output: z.number(),
  cache: z.object({ read: z.number(), write: z.number() }),
});
const modelSchema = z.object({
  id: z.string(),
  providerID: z.string(),
  api: z.object({ id: z.string() }),
  release_date: z.string(),
  capabilities: z.object({ toolcall: z.boolean() }),
  limit: z.object({ context: z.number() }),
  cost: ratesSchema.extend({ tiers: z.array(ratesSchema.extend({ tier: z.object({ size: z.number() }) })).optional() }),
});
type Model = z.infer<typeof modelSchema>;

function ratesOf({ input, output, cache }: z.infer<typeof ratesSchema>): Price {
  return {
    input,
    output,
    ...(cache.read > 0 && { cache_read: cache.read }),
    ...(cache.write > 0 && { cache_write: cache.write }),
  };
}

function entryOf({ id, providerID, api, cost, limit }: Model): ListedModel {
  const tiers = cost.tiers?.map((it) => ({ over: it.tier.size, ...ratesOf(it) })).toSorted((a, b) => a.over - b.over);
  // A price of nothing also stands for one that varies, as with OpenRouter's routers.
  const isKnown = cost.input + cost.output > 0 || providerID === 'opencode' || /\bfree$/.test(id);
  return {
    context: limit.context,
    ...(api.id !== id && { sentAs: api.id }),
    ...(isKnown && { price: { ...ratesOf(cost), ...(tiers?.length && { tiers }) } }),
  };
}

/** Newest first. OpenCode lists a provider only once it has something that looks like a credential for it. */
async function listed(auth: Record<string, unknown>): Promise<Model[]> {
  const home = mkdtempSync(join(tmpdir(), 'belay-models-'));
  const env = { ...quietOpenCode, HOME: home, OPENCODE_AUTH_CONTENT: JSON.stringify(auth), npm_config_offline: 'true' };
  try {
    // To a file, since it exits before a pipe has taken all of its output.
    const script = '"$0" models --pure --verbose >list && cat list';
    const { stdout } = await execa('bash', ['-c', script, openCodeBinary()], {
      env: { ...env, PATH: process.env.PATH },
      extendEnv: false,
      cwd: home,
      stdin: 'ignore',
    });
    return (stdout.match(/^\{$.*?^\}$/gms) ?? [])
      .map((json) => modelSchema.parse(JSON.parse(json)))
      .filter(({ capabilities }) => capabilities.toolcall)
      .toSorted((a, b) => b.release_date.localeCompare(a.release_date));
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** The list that is built into OpenCode, so nothing is asked of any provider. */
export async function askOpenCodeForModels(): Promise<Catalogue> {
  const providers = Object.keys(hostedProviders);
  const onKeys = await listed(Object.fromEntries(providers.map((name) => [name, { type: 'api', key: 'none' }])));
  const onLogin = await listed({
    openai: { type: 'oauth', access: 'none', refresh: 'none', expires: Number.MAX_SAFE_INTEGER },
  });
  const of = (provider: string, models: Model[]): Model[] => models.filter(({ providerID }) => providerID === provider);
  return {
    chatgpt: of('openai', onLogin).map(({ id }) => id),
    key: Object.fromEntries(
      providers.map((name) => [name, Object.fromEntries(of(name, onKeys).map((it) => [it.id, entryOf(it)]))]),
    ),
  };
}
