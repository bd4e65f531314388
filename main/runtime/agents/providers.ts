import { join } from 'node:path';
import { z } from 'zod';
import { isFile } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { hostOf } from '#main/system/sandbox/registries.ts';
import { userConfigPath } from '#main/system/settings/load.ts';
import { belayHome } from '#main/system/store/home.ts';
import { hostedProviders, storedKeyVariable } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import type { UserConfig } from '#shared/schemas/settings.ts';

export interface ModelAccess {
  /** `provider/model`. */
  model: string;
  provider: string;
  modelId: string;
  /** Set for a server of the user's choosing. */
  baseUrl: string | undefined;
  /** True when OpenCode has to be told that the provider exists. */
  custom: boolean;
  hosts: string[];
  /** An entry of OpenCode's `auth.json`. */
  credential: Record<string, unknown> | null;
  payer: string;
  /** OpenCode prices only a hosted model that is paid for by the token. */
  dollars: boolean;
}

/** `belay login` signs in here, so that a night's token refreshes never touch the user's own login. */
export function loginHome(): string {
  return join(belayHome(), 'agents', 'opencode');
}

export function loginsPath(): string {
  return join(loginHome(), 'opencode', 'auth.json');
}

const loginsSchema = z.record(z.string(), z.record(z.string(), z.unknown()));

export function readLogins(): z.infer<typeof loginsSchema> {
  const logins = isFile(loginsPath()) ? readJson(loginsPath(), loginsSchema) : {};
  // This is an error, since falling back to an exported key would bill work that was meant for the subscription.
  if (!logins)
    throw new BelayError(
      'missing_model',
      `${loginsPath()} is damaged. Run \`belay logout opencode\`, then sign in again.`,
    );
  return logins;
}

function findCredential(
  provider: string,
  variable: string | undefined,
  env: NodeJS.ProcessEnv,
): Pick<ModelAccess, 'credential' | 'payer'> | null {
  // What the user chose in Belay comes before what their shell happens to export.
  const stored = env[storedKeyVariable(provider)];
  if (stored)
    return {
      credential: { type: 'api', key: stored },
      payer: `your ${provider} key, as pasted into Belay`,
    };
  const login = readLogins()[provider];
  if (login) return { credential: login, payer: `your ${provider} account, signed in through Belay` };
  const key = variable && env[variable];
  return key ? { credential: { type: 'api', key }, payer: `your ${provider} key, from $${variable}` } : null;
}

export function unknownProvider({ model, providers = {} }: UserConfig): BelayError {
  const known = [...new Set([...Object.keys(hostedProviders), ...Object.keys(providers)])].join(', ');
  return new BelayError(
    'missing_model',
    `${userConfigPath()}: model: "${model}" does not begin with a known provider (${known}). Write it as "provider/name", and describe any other server in [providers.<name>] with a base_url.`,
  );
}

export function resolveModel(user: UserConfig, env: NodeJS.ProcessEnv = process.env): ModelAccess {
  const usable = Object.entries(hostedProviders).find(([name, { keyVariable }]) =>
    findCredential(name, keyVariable, env),
  );
  const model = user.model ?? (usable && `${usable[0]}/${usable[1].suggestedModel}`);
  if (!model) {
    throw new BelayError(
      'missing_model',
      `No model is set up. Export a key such as ANTHROPIC_API_KEY, or run \`belay login opencode\`, and choose model = "provider/name" in ${userConfigPath()}. \`belay demo\` needs neither.`,
    );
  }
  const [, provider = '', modelId = ''] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  const hosted = hostedProviders[provider];
  const own = user.providers?.[provider];
  if (!hosted && !own) throw unknownProvider(user);
  const baseUrl = own?.base_url;
  const variable = own?.key_env ?? (own ? undefined : hosted?.keyVariable);
  const free = provider === 'opencode' && /(-free|big-pickle)$/.test(modelId);
  const access = findCredential(provider, variable, env);
  if (!access && variable && !free) {
    throw new BelayError(
      'missing_model',
      `There is no key for ${model}. Export ${variable}, or run \`belay login opencode\`.`,
    );
  }
  return {
    model,
    provider,
    modelId,
    baseUrl,
    custom: !hosted,
    hosts: baseUrl ? [hostOf(baseUrl) ?? []].flat() : (hosted?.hosts ?? []),
    credential: access?.credential ?? null,
    dollars: !!hosted && !free && access?.credential?.type !== 'oauth',
    payer:
      access?.payer ??
      (baseUrl
        ? `nobody, since ${new URL(baseUrl).host} is used without a key`
        : 'nobody, since OpenCode hosts this model for free'),
  };
}
