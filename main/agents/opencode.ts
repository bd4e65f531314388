import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { isFile } from '../store/files.ts';
import type { Card } from './card.ts';
import { deniedGitVerbs, type AgentProfile } from './profile.ts';
import type { ModelAccess } from './providers.ts';

export function openCodeBinary(): string {
  const modules = dirname(dirname(createRequire(import.meta.url).resolve('opencode-ai/package.json')));
  const platform = `opencode-${process.platform === 'win32' ? 'windows' : process.platform}-${process.arch}`;
  const executable = process.platform === 'win32' ? 'opencode.exe' : 'opencode';
  // The platform's own package, because npm may not have run the script that links it into `opencode-ai`.
  const binary = [`${platform}-baseline`, platform, `${platform}-musl`]
    .map((name) => join(modules.replace(/app\.asar(?=[\\/])/, 'app.asar.unpacked'), name, 'bin', executable))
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
const isolated = ['DEFAULT_PLUGINS', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'PROJECT_CONFIG'];

export function modelSettings({ model, provider, modelId, baseUrl, custom }: ModelAccess): Record<string, unknown> {
  const options = baseUrl ? { baseURL: baseUrl } : {};
  // Naming the model lets one be used that is newer than OpenCode's built-in list.
  const entry = custom
    ? { npm: '@ai-sdk/openai-compatible', options, models: { [modelId]: { temperature: true, tool_call: true } } }
    : { options, models: { [modelId]: {} } };
  return { model, provider: { [provider]: entry } };
}

export function credentialEnv({ provider, credential }: ModelAccess): Record<string, string> {
  return credential ? { OPENCODE_AUTH_CONTENT: JSON.stringify({ [provider]: credential }) } : {};
}

export function secretsOf({ credential }: ModelAccess): string[] {
  return [credential?.key, credential?.access, credential?.refresh].filter((value) => typeof value === 'string');
}

/** Only allow and deny: an "ask" inside a subagent never reaches the client, and hangs the turn. The last match wins. */
export function openCodePermissions(outside: string[]): Record<string, unknown> {
  const forms = deniedGitVerbs.flatMap((verb) => [
    `git ${verb}`,
    `git ${verb} *`,
    `git -* ${verb}`,
    `git -* ${verb} *`,
  ]);
  return {
    '*': 'allow',
    bash: { '*': 'allow', ...Object.fromEntries(forms.map((form) => [form, 'deny'])) },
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

/** `outside` lists the folders beyond the work tree that the agent's tools may use. */
export function openCodeProfile(access: ModelAccess, card: Card, outside: string[]): AgentProfile {
  const binary = openCodeBinary();
  const config = {
    ...modelSettings(access),
    small_model: access.model,
    enabled_providers: [access.provider],
    snapshot: false,
    share: 'disabled',
    lsp: false,
    formatter: false,
    // Disabling the project's settings also drops these.
    instructions: ['{env:PWD}/AGENTS.md', '{env:PWD}/CLAUDE.md'],
    experimental: { continue_loop_on_deny: true },
    permission: openCodePermissions(outside),
    agent: {
      title: { disable: true },
      [card.name]: { mode: 'primary', description: card.description, temperature: card.temperature, prompt: card.body },
    },
  };
  return {
    name: 'opencode',
    model: access.model,
    payer: access.payer,
    command: [binary, 'acp'],
    needs: {
      read: [binary],
      write: [],
      // Plugins in here run even with the project's settings disabled.
      hidden: ['.opencode'],
      hosts: access.hosts,
      env: {
        ...quietOpenCode,
        ...Object.fromEntries(isolated.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
        ...credentialEnv(access),
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_SERVER_PASSWORD: randomBytes(16).toString('hex'),
      },
    },
    sessionOptions: { mode: card.name, model: access.model },
    secrets: secretsOf(access),
  };
}
