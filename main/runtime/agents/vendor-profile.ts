import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mountsFor } from '#main/system/sandbox/mounts.ts';
import { hostOf } from '#main/system/sandbox/registries.ts';
import { hostedProviders, storedKeyVariable, vendorAgents } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import type { UserConfig } from '#shared/schemas/settings.ts';
import { agentFolder, requireAdapter } from './adapters.ts';
import { readLogin, tokensIn } from './lent-home.ts';
import type { AgentProfile, Login } from './profile.ts';
import { unknownProvider } from './providers.ts';
import type { Vendor, VendorSetup } from './vendor.ts';

/** Stands as the agent's home folder while the user signs in. */
export function loginRoot({ name }: Vendor): string {
  return join(agentFolder(name), 'login');
}

export function loginOf(vendor: Vendor): Login {
  return { path: join(loginRoot(vendor), vendor.home.path, vendor.login.file) };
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
function findCredential(
  vendor: Vendor,
  provider: string,
  user: UserConfig,
  env: NodeJS.ProcessEnv,
): { credential: VendorSetup['credential']; payer: string } {
  const { name, login } = vendor;
  const native = provider === vendorAgents[name].provider;
  const own = user.providers?.[provider];
  if (native && existsSync(loginOf(vendor).path)) {
    if (tokensIn(readLogin(loginOf(vendor))).length === 0)
      throw new BelayError(
        'missing_model',
        `${loginOf(vendor).path} holds no login. Run \`belay login ${name}\` again.`,
      );
    return { credential: { type: 'login' }, payer: `your ${login.account} account, signed in through Belay` };
  }
  const keyVariable = own ? own.key_env : hostedProviders[provider]?.keyVariable;
  const tokenVariable = native ? login.tokenVariable : undefined;
  for (const [type, variable, payer] of [
    ['key', storedKeyVariable(provider), `your ${provider} key, as pasted into Belay`],
    ['token', tokenVariable, `your ${login.account} account, from $${tokenVariable}`],
    ['key', keyVariable, `your ${provider} key, from $${keyVariable}`],
  ] as const) {
    const secret = variable && env[variable];
    if (secret) return { credential: { type, secret }, payer };
  }
  if (own && !keyVariable) {
    // None of these agents starts without something that looks like a key.
    const payer = `nobody, since ${new URL(own.base_url).host} is used without a key`;
    return { credential: { type: 'key', secret: 'none' }, payer };
  }
  const remedy = native ? `Run \`belay login ${name}\`, or export ${keyVariable}.` : `Export ${keyVariable}.`;
  throw new BelayError('missing_model', `There is no login or key for ${name}. ${remedy}`);
}

export function vendorProfile(
  vendor: Vendor,
  repo: string,
  user: UserConfig,
  setup: Pick<VendorSetup, 'role' | 'interactive' | 'outside'>,
  env: NodeJS.ProcessEnv = process.env,
): AgentProfile {
  const program = requireAdapter(vendor);
  const { provider, modelId } = chooseModel(vendor, user);
  const { credential, payer } = findCredential(vendor, provider, user, env);
  const baseUrl = user.providers?.[provider]?.base_url;
  const login = credential.type === 'login' ? loginOf(vendor) : null;
  const { args, env: variables, files, ...session } = vendor.launch({ ...setup, modelId, baseUrl, credential });
  const serverHosts = baseUrl ? [hostOf(baseUrl) ?? []].flat() : [];
  return {
    name: vendor.name,
    model: modelId ? `${provider}/${modelId}` : null,
    payer,
    dollars: vendor.dollars,
    builtIn: true,
    command: [program, ...args],
    needs: {
      read: mountsFor(program, repo),
      write: [],
      hidden: vendor.projectSettings,
      hosts: [...serverHosts, ...(login ? vendor.hosts.login : baseUrl ? [] : vendor.hosts.key)],
      env: variables,
    },
    home: { ...vendor.home, files, login },
    sessionOptions: {},
    ...session,
    secrets: 'secret' in credential ? [credential.secret] : tokensIn(login && readLogin(login)),
  };
}
