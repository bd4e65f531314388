import { join } from 'node:path';
import { z } from 'zod';
import type { LoginFormat } from '../gateway/subscription.ts';
import { withVersion } from './upstream.ts';
import type { Vendor } from './vendor.ts';

const loginSchema = z.looseObject({
  accessToken: z.string().min(1),
  refreshToken: z.string().nullish(),
  expiresAt: z.number().nullish(),
  scopes: z.array(z.string()).nullish(),
  clientId: z.string().nullish(),
});

/** The public id under which Claude Code signs in. */
const clientId = '9d1c250a-e61b-44d9-88ed-5944d1962f5e';

const loginFormat: LoginFormat = {
  read(file) {
    const login = loginSchema.safeParse(file.claudeAiOauth).data;
    return login
      ? { access: login.accessToken, refresh: login.refreshToken ?? undefined, expiresAt: login.expiresAt ?? undefined }
      : null;
  },
  write: (file, { access, refresh, expiresAt }) => ({
    ...file,
    claudeAiOauth: { ...loginSchema.parse(file.claudeAiOauth), accessToken: access, refreshToken: refresh, expiresAt },
  }),
  renewal(file) {
    const login = loginSchema.parse(file.claudeAiOauth);
    const fields = { client_id: login.clientId ?? clientId, ...(login.scopes && { scope: login.scopes.join(' ') }) };
    return { url: 'https://platform.claude.com/v1/oauth/token', as: 'json', fields };
  },
};

// Each of these waits for a person, or leaves work running after the turn.
const unattendedTools = ['AskUserQuestion', 'EnterPlanMode', 'EnterWorktree', 'ScheduleWakeup', 'CronCreate'];

export const claude: Vendor = {
  name: 'claude',
  adapter: { package: '@agentclientprotocol/claude-agent-acp', version: '0.101.0', program: 'claude-agent-acp' },
  aliases: /^[a-z]+$|\[\w+\]$/,
  baseUrl: (own) => withVersion(own ?? 'https://api.anthropic.com', '/v1'),
  home: { path: '.claude', env: (root) => ({ CLAUDE_CONFIG_DIR: join(root, '.claude') }) },
  login: {
    file: '.credentials.json',
    account: 'Claude',
    format: () => loginFormat,
    args: ['--cli', 'auth', 'login'],
    tokenVariable: 'CLAUDE_CODE_OAUTH_TOKEN',
  },
  projectSettings: [],
  launch: ({ role, interactive, modelId, context, ownServer, subscribed }) => ({
    args: [],
    configure: ({ origin, token }, { cwd }) => ({
      env: {
        // It words its requests differently on a subscription. Empty ones too, since a granted key would outrank the token.
        ANTHROPIC_API_KEY: subscribed ? '' : token,
        CLAUDE_CODE_OAUTH_TOKEN: subscribed ? token : '',
        ANTHROPIC_AUTH_TOKEN: '',
        ANTHROPIC_BASE_URL: origin,
        ...(modelId && { ANTHROPIC_MODEL: modelId }),
        ...(modelId && ownServer && { ANTHROPIC_DEFAULT_HAIKU_MODEL: modelId, CLAUDE_CODE_SUBAGENT_MODEL: modelId }),
        ...(context && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(context) }),
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
        CLAUDE_CODE_MAX_RETRIES: '4',
        ...(!interactive && { IS_SANDBOX: '1', CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' }),
      },
      folder: '.claude',
      // Turning the project's settings off also drops its instructions.
      files: {
        'CLAUDE.md': ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md']
          .map((name) => `@${join(cwd, name).replaceAll(' ', '\\ ')}\n`)
          .join(''),
      },
    }),
    sessionOptions: { mode: interactive ? 'default' : 'bypassPermissions' },
    sessionMeta: {
      systemPrompt: { append: role.body },
      claudeCode: {
        options: {
          settingSources: ['user'],
          strictMcpConfig: true,
          allowDangerouslySkipPermissions: !interactive,
          settings: {
            permissions: interactive ? { ask: ['Bash', 'Edit', 'Write'] } : { deny: unattendedTools },
          },
        },
      },
    },
  }),
};
