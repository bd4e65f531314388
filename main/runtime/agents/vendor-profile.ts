import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readJson } from '#main/system/files/json.ts';
import { mountsFor } from '#main/system/sandbox/mounts.ts';
import { advise } from '#shared/advice.ts';
import { hostedProviders, vendorAgents } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import type { UserConfig } from '#shared/schemas/settings.ts';
import { inSettings, signInAgain } from '#shared/wording/remedies.ts';
import { loginFileSchema, Subscription } from '../gateway/subscription.ts';
import { keyCredential, type Credential } from '../gateway/upstream.ts';
import { agentFolder, requireAdapter } from './adapters.ts';
import { exportedKey, lockedKeyHint, pastedKey } from './keys.ts';
import type { AgentProfile } from './profile.ts';
import { unknownProvider } from './providers.ts';
import { keyVariableOf, pricesOf, type Provider } from './upstream.ts';
import type { Vendor, VendorSetup } from './vendor.ts';

/** Stands as the agent's home folder while the user signs in. */
export function loginRoot({ name }: Vendor): string {
  return join(agentFolder(name), 'login');
}

export function loginPath(vendor: Vendor): string {
  return join(loginRoot(vendor), vendor.home.path, vendor.login.file);
}

interface Access {
  credential: Credential | null;
  subscribed: boolean;
  signedIn?: boolean;
  payer: string;
}

/** What `belay login` has stored for the agent. Null if that is nothing usable. */
export function storedLogin(vendor: Vendor, program?: string): Access | null {
  const { name, login } = vendor;
  const file = readJson(loginPath(vendor), loginFileSchema) ?? {};
  const format = login.format(program);
  if (format.read(file)) {
    const payer = `your ${login.account} account, signed in through Belay`;
    return { credential: new Subscription(loginPath(vendor), format), subscribed: true, signedIn: true, payer };
  }
  const secret = login.keyIn?.(file);
  const payer = `your ${vendorAgents[name].provider} key, as given when you signed ${name} in`;
  return secret ? { credential: keyCredential({ secret }), subscribed: false, payer } : null;
}

/** One `model` serves every agent, so one that belongs to another leaves the choice to this agent. */
function chooseModel({ name }: Vendor, user: UserConfig): { provider: string; modelId: string | undefined } {
  const native = vendorAgents[name].provider;
  const [, provider, modelId] = /^([^/]+)\/(.+)$/.exec(user.model ?? '') ?? [];
  if (!provider) return { provider: native, modelId: user.agent === name ? user.model : undefined };
  if (provider === native || (user.providers?.[provider] && !hostedProviders[provider])) return { provider, modelId };
  if (!hostedProviders[provider]) throw unknownProvider(user);
  return { provider: native, modelId: undefined };
}

/** Credentials set up for this agent in Belay come first, and those that the user's shell exports come last. */
function findAccess(vendor: Vendor, program: string, provider: Provider, env: NodeJS.ProcessEnv): Access {
  const { name, login } = vendor;
  const native = provider.name === vendorAgents[name].provider;
  if (native && existsSync(loginPath(vendor))) {
    const stored = storedLogin(vendor, program);
    if (stored) return stored;
    throw new BelayError('missing_model', advise`${loginPath(vendor)} holds no login. ${signInAgain(name)}`);
  }
  const keyVariable = keyVariableOf(provider);
  const tokenVariable = native ? login.tokenVariable : undefined;
  for (const [subscribed, secret, payer] of [
    [false, pastedKey(provider.name, env), `your ${provider.name} key, as pasted into Belay`],
    [true, exportedKey(tokenVariable, env), `your ${login.account} account, from $${tokenVariable}`],
    [false, exportedKey(keyVariable, env), `your ${provider.name} key, from $${keyVariable}`],
  ] as const) {
    if (secret) return { credential: keyCredential({ secret, bearer: subscribed }), subscribed, payer };
  }
  if (provider.base_url && !keyVariable)
    return {
      credential: null,
      subscribed: false,
      payer: `nobody, since ${new URL(provider.base_url).host} is used without a key`,
    };
  const remedy = native
    ? inSettings(`Run \`belay login ${name}\`, or export ${keyVariable}.`, 'Paste a key or sign in, in Settings.')
    : `Export ${keyVariable}.`;
  throw new BelayError(
    'missing_model',
    advise`There is no login or key for ${name}. ${remedy}${lockedKeyHint(provider.name)}`,
  );
}

export function vendorProfile(
  vendor: Vendor,
  repo: string,
  user: UserConfig,
  setup: Pick<VendorSetup, 'role' | 'interactive' | 'outside'>,
  env: NodeJS.ProcessEnv = process.env,
): AgentProfile {
  const program = requireAdapter(vendor);
  const { provider: name, modelId } = chooseModel(vendor, user);
  const provider: Provider = { name, ...user.providers?.[name] };
  const { credential, subscribed, signedIn, payer } = findAccess(vendor, program, provider, env);
  const { context, base_url } = provider;
  const { args, configure, ...session } = vendor.launch({
    ...setup,
    program,
    modelId,
    context,
    ownServer: !!base_url,
    subscribed,
  });
  const priceOf = pricesOf(provider, modelId);
  // The agent's default, or its own name for a model such as "opus", shows only in a request. The gateway refuses that one if it must.
  const showsLater = !modelId || (name === vendorAgents[vendor.name].provider && !!vendor.aliases?.test(modelId));
  return {
    name: vendor.name,
    model: modelId ? `${name}/${modelId}` : null,
    payer,
    dollars: showsLater || priceOf(modelId) !== null,
    builtIn: true,
    signedIn,
    command: [program, ...args],
    needs: { read: mountsFor(program, repo), write: [], hidden: vendor.projectSettings, hosts: [], env: {} },
    gateway: { upstream: { baseUrl: () => vendor.baseUrl(base_url, subscribed), credential, priceOf }, configure },
    sessionOptions: {},
    ...session,
    secrets: [...(credential?.secrets ?? [])],
  };
}
