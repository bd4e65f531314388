import { join } from 'node:path';
import { z } from 'zod';
import { providerFailure } from './failure.ts';
import { deniedGitPatterns, type AgentEvent, type Sign } from './profile.ts';
import { withoutVersion, type Vendor } from './vendor.ts';

const messageSchema = z.object({
  message: z.union([
    z.object({ rate_limit_info: z.object({ status: z.literal('rejected'), resetsAt: z.number() }) }),
    z.object({ subtype: z.literal('api_retry'), retry_delay_ms: z.number(), error_status: z.number().nullable() }),
  ]),
});

function readSign(event: AgentEvent): Sign | null {
  const message = event.from === 'extension' ? messageSchema.safeParse(event.params).data?.message : undefined;
  if (!message) return null;
  if ('rate_limit_info' in message) {
    const retryAt = message.rate_limit_info.resetsAt * 1000;
    return { kind: 'cause', failure: { kind: 'rate_limit', message: 'The usage limit is reached.', retryAt } };
  }
  const status = message.error_status;
  const failure = providerFailure(status ? `The provider answered ${status}.` : 'Connection error.', status);
  return { kind: 'retrying', failure: { ...failure, retryAt: Date.now() + message.retry_delay_ms } };
}

// Each of these waits for a person, or leaves work running after the turn.
const unattendedTools = ['AskUserQuestion', 'EnterPlanMode', 'EnterWorktree', 'ScheduleWakeup', 'CronCreate'];

export const claude: Vendor = {
  name: 'claude',
  adapter: { package: '@agentclientprotocol/claude-agent-acp', version: '0.101.0', program: 'claude-agent-acp' },
  dollars: true,
  hosts: { key: ['api.anthropic.com'], login: ['api.anthropic.com', 'platform.claude.com'] },
  home: { path: '.claude', env: (root) => ({ CLAUDE_CONFIG_DIR: join(root, '.claude') }) },
  login: {
    file: '.credentials.json',
    account: 'Claude',
    args: ['--cli', 'auth', 'login'],
    tokenVariable: 'CLAUDE_CODE_OAUTH_TOKEN',
  },
  projectSettings: [],
  launch: ({ role, interactive, modelId, baseUrl, credential }) => ({
    args: [],
    env: {
      // Empty ones too, since a key from anywhere else would outrank the subscription.
      ANTHROPIC_API_KEY: credential.type === 'key' ? credential.secret : '',
      CLAUDE_CODE_OAUTH_TOKEN: credential.type === 'token' ? credential.secret : '',
      ANTHROPIC_AUTH_TOKEN: '',
      ANTHROPIC_BASE_URL: baseUrl ? withoutVersion(baseUrl) : '',
      ...(modelId && { ANTHROPIC_MODEL: modelId }),
      ...(modelId && baseUrl && { ANTHROPIC_DEFAULT_HAIKU_MODEL: modelId, CLAUDE_CODE_SUBAGENT_MODEL: modelId }),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
      CLAUDE_CODE_MAX_RETRIES: '4',
      ...(!interactive && { IS_SANDBOX: '1', CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' }),
    },
    // Turning the project's settings off also drops its instructions.
    files: (cwd) => ({
      'CLAUDE.md': ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md']
        .map((name) => `@${join(cwd, name).replaceAll(' ', '\\ ')}\n`)
        .join(''),
    }),
    sessionOptions: { mode: interactive ? 'default' : 'bypassPermissions' },
    sessionMeta: (usdLeft) => ({
      systemPrompt: { append: role.body },
      claudeCode: {
        emitRawSDKMessages: [{ type: 'rate_limit_event' }, { type: 'system', subtype: 'api_retry' }],
        options: {
          settingSources: ['user'],
          strictMcpConfig: true,
          allowDangerouslySkipPermissions: !interactive,
          // It reports dollars only as a turn ends, but can stop itself in the middle of one.
          ...(Number.isFinite(usdLeft) && { maxBudgetUsd: usdLeft }),
          settings: {
            permissions: interactive
              ? { ask: ['Bash', 'Edit', 'Write'] }
              : { deny: [...deniedGitPatterns.map((pattern) => `Bash(${pattern})`), ...unattendedTools] },
          },
        },
      },
    }),
    readSign,
  }),
};
