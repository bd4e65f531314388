import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isFile } from '#main/system/files/folders.ts';
import { unpacked } from '#main/system/platform/installation.ts';
import { hostOf } from '#main/system/sandbox/registries.ts';
import { hostedProviders } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import type { Endpoint } from '../gateway/gateway.ts';
import { catalogue, listedModel } from './catalogue.ts';
import { type AgentProfile, type AgentSettings } from './profile.ts';
import type { ModelAccess } from './providers.ts';
import type { Role } from './role.ts';
import { isOnLoopback } from './upstream.ts';

export function openCodeBinary(): string {
  const modules = dirname(dirname(createRequire(import.meta.url).resolve('opencode-ai/package.json')));
  const platform = `opencode-${process.platform === 'win32' ? 'windows' : process.platform}-${process.arch}`;
  const executable = process.platform === 'win32' ? 'opencode.exe' : 'opencode';
  // The platform's own package, because npm may not have run the script that links it into `opencode-ai`.
  const binary = [`${platform}-baseline`, platform, `${platform}-musl`]
    .map((name) => join(unpacked(modules), name, 'bin', executable))
    .find(isFile);
  if (!binary)
    throw new BelayError(
      'missing_agent',
      `OpenCode is not installed for this system. Run \`npm ci\` in Belay's folder.`,
    );
  return binary;
}

/** Keeps OpenCode from calling home, and from taking settings from anywhere but Belay. */
export const quietOpenCode: Record<string, string> = Object.fromEntries(
  ['MODELS_FETCH', 'AUTOUPDATE', 'LSP_DOWNLOAD'].map((feature) => [`OPENCODE_DISABLE_${feature}`, '1']),
);

/** OpenCode compacts a conversation only when it knows the model's limit, which it does for those in its list. */
function limitOf({ provider, modelId }: ModelAccess): { limit?: Record<string, number> } {
  const guess = listedModel(provider.name, modelId) ? undefined : isOnLoopback(provider) ? 32_768 : 128_000;
  const context = provider.context ?? guess;
  if (!context) return {};
  const output = Math.min(32_000, Math.floor(context / 4));
  // A listed model's own input limit would outrank the context.
  return { limit: { context, output, ...(!guess && listedModel(provider.name, modelId) && { input: context }) } };
}

/** Without an endpoint, OpenCode talks to the provider itself. */
function providerSettings(access: ModelAccess, endpoint: Endpoint | null): Record<string, unknown> {
  const { provider, modelId, login } = access;
  const options = endpoint
    ? {
        baseURL: `${endpoint.origin}/v1`,
        apiKey: endpoint.token,
        ...(login === 'chatgpt' && { headers: { originator: 'opencode' } }),
      }
    : { baseURL: provider.base_url };
  // Naming the model lets one be used that is newer than OpenCode's built-in list.
  return hostedProviders[provider.name]
    ? {
        options,
        models: { [modelId]: limitOf(access) },
        ...(login === 'chatgpt' && { whitelist: [modelId, ...catalogue.chatgpt] }),
      }
    : {
        npm: '@ai-sdk/openai-compatible',
        options,
        models: { [modelId]: { temperature: true, tool_call: true, ...limitOf(access) } },
      };
}

/** Only allow and deny: an "ask" inside a subagent never reaches the client, and hangs the turn. The last match wins. */
function unattendedPermissions(outside: string[]): Record<string, unknown> {
  return {
    '*': 'allow',
    bash: 'allow',
    read: 'allow',
    external_directory: { '*': 'deny', ...Object.fromEntries(outside.map((folder) => [`${folder}/*`, 'allow'])) },
    task: 'allow',
    doom_loop: 'allow',
    question: 'deny',
    plan_enter: 'deny',
    plan_exit: 'deny',
    webfetch: 'allow',
    websearch: 'deny',
  };
}

// At every start OpenCode would download its plugin kit, which nothing here uses, unless it seems to be installed.
const withoutPluginKit = {
  'node_modules/.keep': '',
  'package-lock.json': '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
};

// OpenCode words its requests for ChatGPT only if it seems to be signed in.
const emptyChatGptLogin = { type: 'oauth', access: 'none', refresh: 'none', expires: Number.MAX_SAFE_INTEGER };

interface Particulars {
  flags: string[];
  settings: Record<string, unknown>;
  /** The role's own rules. */
  permission: Record<string, unknown>;
  /** For OpenCode's folder of settings. */
  files: Record<string, string>;
}

/** The settings that every session shares. The project's own are off, since a repository must grant itself nothing. */
export function openCodeProfileWith(
  access: ModelAccess,
  role: Role,
  { flags, settings, permission, files }: Particulars,
): AgentProfile {
  const binary = openCodeBinary();
  const { model, provider, modelId, upstream, login, payer } = access;
  const { name, description, temperature, body: prompt } = role;
  const shared = login && login !== 'chatgpt' ? login.shared : null;
  const entry = login === 'chatgpt' ? emptyChatGptLogin : shared;
  // A shared login needs the built-in plugin for its provider.
  const off = ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', ...(shared ? [] : ['DEFAULT_PLUGINS'])];
  const configure = (endpoint: Endpoint | null): AgentSettings => ({
    env: {
      ...quietOpenCode,
      ...Object.fromEntries(off.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
      OPENCODE_AUTH_CONTENT: JSON.stringify(entry ? { [provider.name]: entry } : {}),
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model,
        small_model: model,
        provider: { [provider.name]: providerSettings(access, endpoint) },
        enabled_providers: [provider.name],
        snapshot: false,
        share: 'disabled',
        // Turning the project's settings off also drops these.
        instructions: ['{env:PWD}/AGENTS.md', '{env:PWD}/CLAUDE.md'],
        agent: { title: { disable: true }, [name]: { mode: 'primary', description, temperature, prompt, permission } },
        ...settings,
      }),
      OPENCODE_SERVER_PASSWORD: randomBytes(16).toString('hex'),
    },
    folder: '.config/opencode',
    files: { ...withoutPluginKit, ...files },
  });
  const hosts = shared ? [hostOf(upstream.baseUrl('chat')) ?? []].flat() : [];
  const sharedSecrets = [shared?.key, shared?.token, shared?.access, shared?.refresh].filter(
    (it) => typeof it === 'string',
  );
  return {
    name: 'opencode',
    model,
    payer,
    // With no gateway, what it spends is its own word.
    dollars: shared ? undefined : upstream.priceOf(modelId) !== null,
    builtIn: true,
    signedIn: login !== null,
    // A repository's own plugins run even so: the sandbox hides them, and copilot asks first.
    command: [binary, 'acp', ...flags],
    needs: { read: [binary], write: [], hidden: ['.opencode'], hosts, env: {} },
    ...(shared ? { settings: configure(null) } : { gateway: { upstream, configure } }),
    sessionOptions: { mode: name, model },
    secrets: [...(upstream.credential?.secrets ?? []), ...sharedSecrets],
  };
}

/** `outside` lists the folders beyond the work tree that the agent's tools may use. */
export function openCodeProfile(access: ModelAccess, role: Role, outside: string[]): AgentProfile {
  // At the top level, so that subagents are bound too.
  const permission = unattendedPermissions(outside);
  const settings = { lsp: false, formatter: false, experimental: { continue_loop_on_deny: true }, permission };
  return openCodeProfileWith(access, role, { flags: ['--pure'], settings, permission: {}, files: {} });
}
