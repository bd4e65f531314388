import { join } from 'node:path';
import { z } from 'zod';
import { isFile } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { userConfigPath } from '#main/system/settings/load.ts';
import { belayHome } from '#main/system/store/home.ts';
import { storedKeyProviders } from '#main/system/store/keys.ts';
import { advise, byDoor, type Advice } from '#shared/advice.ts';
import { hostedProviders } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import type { UserConfig } from '#shared/schemas/settings.ts';
import { inSettings } from '#shared/wording/remedies.ts';
import { Subscription, type LoginFormat } from '../gateway/subscription.ts';
import { keyCredential, type Upstream } from '../gateway/upstream.ts';
import { hostedModels, listedModel } from './catalogue.ts';
import { chatGptBaseUrl, chatGptClientId, chatGptHeaders, chatGptTokenUrl } from './chatgpt.ts';
import { exportedKey, lockedKeyHint, pastedKey } from './keys.ts';
import { baseUrlOf, keyVariableOf, pricesOf, type Provider } from './upstream.ts';

export interface ModelAccess {
  /** `provider/model`. */
  model: string;
  provider: Provider;
  modelId: string;
  upstream: Upstream;
  /** `shared` is an entry of OpenCode's `auth.json` that the gateway cannot use, and that the user lets the agent hold. */
  login: 'chatgpt' | { shared: Record<string, unknown> } | null;
  payer: string;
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
      advise`${loginsPath()} is damaged. ${byDoor('Run `belay logout opencode`', 'Delete it')}, then sign in again.`,
    );
  return logins;
}

const chatGptSchema = z.looseObject({
  type: z.literal('oauth'),
  access: z.string(),
  refresh: z.string(),
  expires: z.number(),
  accountId: z.string().optional(),
});

const chatGptFormat: LoginFormat = {
  read(file) {
    const login = chatGptSchema.safeParse(file.openai).data;
    if (!login) return null;
    const { access, refresh, expires, accountId } = login;
    return { access, refresh, expiresAt: expires, headers: chatGptHeaders(access, accountId) };
  },
  write: (file, { access, refresh, expiresAt }) => ({
    ...file,
    openai: { ...chatGptSchema.parse(file.openai), access, refresh, expires: expiresAt },
  }),
  renewal: () => ({ url: chatGptTokenUrl, as: 'form', fields: { client_id: chatGptClientId } }),
};

type Access = Pick<ModelAccess, 'login' | 'payer'> & Pick<Upstream, 'credential'>;

function findAccess(provider: Provider, env: NodeJS.ProcessEnv): Access | null {
  const { name } = provider;
  const onKey = (secret: string, payer: string): Access => ({
    credential: keyCredential({ secret }),
    login: null,
    payer,
  });
  // What the user chose in Belay comes before what their shell happens to export.
  const pasted = pastedKey(name, env);
  if (pasted) return onKey(pasted, `your ${name} key, as pasted into Belay`);
  const logins = readLogins();
  const login = logins[name];
  const payer = `your ${name} account, signed in through Belay`;
  if (login?.type === 'api' && typeof login.key === 'string') return onKey(login.key, payer);
  if (name === 'openai' && chatGptFormat.read(logins))
    return { credential: new Subscription(loginsPath(), chatGptFormat), login: 'chatgpt', payer };
  if (login) return { credential: null, login: { shared: login }, payer: `${payer}, which the agent can read` };
  const variable = keyVariableOf(provider);
  const key = exportedKey(variable, env);
  return key ? onKey(key, `your ${name} key, from $${variable}`) : null;
}

/** There is a model and a credential, and Belay refuses to use them as they are. */
export class UnusableModel extends BelayError {
  constructor(message: string | Advice) {
    super('missing_model', message);
  }
}

export function unknownProvider({ model, providers = {} }: UserConfig): BelayError {
  const known = [...new Set([...Object.keys(hostedProviders), ...Object.keys(providers)])].join(', ');
  return new BelayError(
    'missing_model',
    `${userConfigPath()}: model: "${model}" does not begin with a known provider (${known}). Write it as "provider/name", and describe any other server in [providers.<name>] with a base_url.`,
  );
}

function defaultModel(user: UserConfig, env: NodeJS.ProcessEnv): string {
  for (const name of Object.keys(hostedProviders)) {
    const access = findAccess({ name, ...user.providers?.[name] }, env);
    if (access) return `${name}/${hostedModels(name, access.login === 'chatgpt' ? 'chatgpt' : 'key')[0]}`;
  }
  const remedy = inSettings(
    `Export a key such as ANTHROPIC_API_KEY, or run \`belay login opencode\`, and choose model = "provider/name" in ${userConfigPath()}. \`belay demo\` needs neither.`,
    'Choose one in Settings.',
  );
  throw new BelayError(
    'missing_model',
    advise`No model is set up. ${remedy}${lockedKeyHint(storedKeyProviders()[0] ?? '')}`,
  );
}

function withoutKey(provider: Provider, modelId: string): Access {
  const variable = keyVariableOf(provider);
  if (provider.base_url && !variable)
    return {
      credential: null,
      login: null,
      payer: `nobody, since ${new URL(provider.base_url).host} is used without a key`,
    };
  if (provider.name === 'opencode' && /(-free|big-pickle)$/.test(modelId))
    return {
      credential: { ...keyCredential({ secret: 'public' }), secrets: [] },
      login: null,
      payer: 'nobody, since OpenCode hosts this model for free',
    };
  const remedy = inSettings(
    `Export ${variable}, or run \`belay login opencode\`.`,
    'Paste one in Settings, or choose another model there.',
  );
  throw new BelayError(
    'missing_model',
    advise`There is no key for ${provider.name}/${modelId}. ${remedy}${lockedKeyHint(provider.name)}`,
  );
}

function requireUsable(provider: Provider, modelId: string, login: ModelAccess['login']): void {
  const { name } = provider;
  if (login && login !== 'chatgpt' && !provider.share_login) {
    throw new UnusableModel(
      advise`OpenCode’s login for ${name} is of a kind that Belay cannot keep from the agent. ${byDoor('Run `belay logout opencode`', `Delete ${loginsPath()}`)} and use a key, or let the agent read that login with share_login = true under [providers.${name}] in ${userConfigPath()}.`,
    );
  }
  const offered = hostedModels(name, 'chatgpt');
  // A model that is newer than the list may well be offered.
  if (login === 'chatgpt' && listedModel(name, modelId) && !offered.includes(modelId)) {
    throw new UnusableModel(
      `${userConfigPath()}: model: a ChatGPT login does not offer ${modelId}. Choose one that it does, such as "${name}/${offered[0]}".`,
    );
  }
}

export function resolveModel(user: UserConfig, env: NodeJS.ProcessEnv = process.env): ModelAccess {
  const model = user.model ?? defaultModel(user, env);
  const [, name = '', modelId = ''] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  if (!hostedProviders[name] && !user.providers?.[name]) throw unknownProvider(user);
  const provider: Provider = { name, ...user.providers?.[name] };
  const { credential, login, payer } = findAccess(provider, env) ?? withoutKey(provider, modelId);
  requireUsable(provider, modelId, login);
  const upstream: Upstream = {
    baseUrl: (api) => (login === 'chatgpt' ? (provider.base_url ?? chatGptBaseUrl) : baseUrlOf(provider, api)),
    credential,
    priceOf: pricesOf(provider, modelId),
    refusedFields: login === 'chatgpt' ? ['max_output_tokens'] : [],
  };
  return { model, provider, modelId, upstream, login, payer };
}
