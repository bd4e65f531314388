import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isFile } from '#main/system/files/folders.ts';
import { unpacked } from '#main/system/platform/installation.ts';
import { BelayError } from '#shared/errors.ts';
import type { Role } from './role.ts';
import { openCodeTap, readOpenCodeSign } from './opencode-events.ts';
import { deniedGitPatterns, type AgentHome, type AgentProfile } from './profile.ts';
import { loginsPath, type ModelAccess } from './providers.ts';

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

function modelSettings({ model, provider, modelId, baseUrl, custom }: ModelAccess): Record<string, unknown> {
  const options = baseUrl ? { baseURL: baseUrl } : {};
  // Naming the model lets one be used that is newer than OpenCode's built-in list.
  const entry = custom
    ? { npm: '@ai-sdk/openai-compatible', options, models: { [modelId]: { temperature: true, tool_call: true } } }
    : { options, models: { [modelId]: {} } };
  return { model, provider: { [provider]: entry } };
}

/** Only allow and deny: an "ask" inside a subagent never reaches the client, and hangs the turn. The last match wins. */
function unattendedPermissions(outside: string[]): Record<string, unknown> {
  return {
    '*': 'allow',
    bash: { '*': 'allow', ...Object.fromEntries(deniedGitPatterns.map((form) => [form, 'deny'])) },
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

/** A subscription's login goes in a file, since OpenCode renews it there. */
function homeWithLogin(provider: string): AgentHome {
  return {
    path: '.local/share/opencode',
    env: (root) => ({ XDG_DATA_HOME: join(root, '.local', 'share') }),
    files: () => ({}),
    login: { path: loginsPath(), entry: provider },
  };
}

/** The settings that every session shares. The project's own are off, since a repository must grant itself nothing. */
function profileWith(
  access: ModelAccess,
  role: Role,
  settings: Record<string, unknown>,
  permission: Record<string, unknown>,
): AgentProfile {
  const binary = openCodeBinary();
  const { name, description, temperature, body: prompt } = role;
  const config = {
    ...modelSettings(access),
    small_model: access.model,
    enabled_providers: [access.provider],
    snapshot: false,
    share: 'disabled',
    // Turning the project's settings off also drops these.
    instructions: ['{env:PWD}/AGENTS.md', '{env:PWD}/CLAUDE.md'],
    agent: { title: { disable: true }, [name]: { mode: 'primary', description, temperature, prompt, permission } },
    ...settings,
  };
  const subscribed = access.credential?.type === 'oauth';
  // A subscription login needs the built-in plugin for its provider.
  const off = ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', ...(subscribed ? [] : ['DEFAULT_PLUGINS'])];
  const env = {
    ...quietOpenCode,
    ...Object.fromEntries(off.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
    ...(access.credential &&
      !subscribed && { OPENCODE_AUTH_CONTENT: JSON.stringify({ [access.provider]: access.credential }) }),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_SERVER_PASSWORD: randomBytes(16).toString('hex'),
  };
  const { key, access: token, refresh } = access.credential ?? {};
  return {
    name: 'opencode',
    model: access.model,
    payer: access.payer,
    dollars: access.dollars,
    builtIn: true,
    ...(subscribed && { home: homeWithLogin(access.provider) }),
    // A repository's own plugins run even so: the sandbox hides them, and copilot asks first.
    command: [binary, 'acp', '--pure'],
    needs: { read: [binary], write: [], hidden: ['.opencode'], hosts: access.hosts, env },
    sessionOptions: { mode: name, model: access.model },
    secrets: [key, token, refresh].filter((value) => typeof value === 'string'),
  };
}

// At every start OpenCode would download its plugin kit, which --pure never uses, unless it seems to be installed.
const withoutPluginKit = `
mkdir -p ~/.config/opencode/node_modules
echo '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}' >~/.config/opencode/package-lock.json`;

/** `outside` lists the folders beyond the work tree that the agent's tools may use. */
export function openCodeProfile(access: ModelAccess, role: Role, outside: string[]): AgentProfile {
  // At the top level, so that subagents are bound too.
  const permission = unattendedPermissions(outside);
  const profile = profileWith(
    access,
    role,
    { lsp: false, formatter: false, experimental: { continue_loop_on_deny: true }, permission },
    {},
  );
  const script = `${withoutPluginKit}\n${openCodeTap}\nexec "$@"`;
  return { ...profile, command: ['bash', '-c', script, 'opencode', ...profile.command], readSign: readOpenCodeSign };
}

export function openCodeCopilotProfile(access: ModelAccess, role: Role): AgentProfile {
  const looking = Object.fromEntries(['glob', 'grep', 'list', 'todowrite'].map((tool) => [tool, 'allow']));
  const read = { '*': 'allow', '*.env': 'ask', '*.env.*': 'ask' };
  // A subagent's request would never reach the user.
  return profileWith(
    access,
    role,
    { experimental: { continue_loop_on_deny: true } },
    { '*': 'ask', ...looking, read, task: 'deny', question: 'deny' },
  );
}
