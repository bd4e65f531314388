import { stringify } from 'smol-toml';
import { retriedFailure } from './failure.ts';
import { deniedGitVerbs, type AgentEvent, type Sign } from './profile.ts';
import { withoutVersion, type Vendor } from './vendor.ts';

/** Gemini CLI announces a retry as a thought of its own, in this one form. */
function readSign(event: AgentEvent): Sign | null {
  if (event.from !== 'update' || event.update.sessionUpdate !== 'agent_thought_chunk') return null;
  const { content } = event.update;
  const [, error] =
    /^\[Retry \d+\/\d+\] (.*)\. Retrying in \d+s\.\.\.$/s.exec('text' in content ? content.text : '') ?? [];
  if (!error) return null;
  return { kind: 'retrying', failure: retriedFailure(error) };
}

const policy = stringify({
  rule: [
    // Two rules, since it drops a pattern with nested repetition as unsafe.
    ...['git', 'git -[^"]*'].map((start) => ({
      toolName: 'run_shell_command',
      commandRegex: `${start} (${deniedGitVerbs.join('|')})[ "]`,
      decision: 'deny',
      priority: 999,
    })),
    { toolName: ['ask_user', 'enter_plan_mode'], decision: 'deny', priority: 999 },
  ],
});

function settings(selectedType: string, includeDirectories: string[]): string {
  return JSON.stringify({
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 3 },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType } },
    advanced: { ignoreLocalEnv: true },
    context: { fileName: ['GEMINI.md', 'AGENTS.md'], includeDirectories },
    // Gemini's own loop detection ends the turn without saying what was repeated.
    model: { disableLoopDetection: true },
  });
}

export const gemini: Vendor = {
  name: 'gemini',
  adapter: { package: '@google/gemini-cli', version: '0.72.0', program: 'gemini' },
  dollars: false,
  hosts: {
    key: ['generativelanguage.googleapis.com'],
    login: ['cloudcode-pa.googleapis.com', 'oauth2.googleapis.com', 'www.googleapis.com'],
  },
  home: { path: '.gemini', env: (root) => ({ GEMINI_CLI_HOME: root }) },
  login: {
    file: 'oauth_creds.json',
    account: 'Google',
    args: ['--skip-trust'],
    files: { 'settings.json': settings('oauth-personal', []) },
    hint: 'Gemini CLI opens now. Sign in, then leave it with /quit.',
  },
  projectSettings: ['.gemini'],
  launch: ({ role, interactive, outside, modelId, baseUrl, credential }) => ({
    args: ['--acp', `--approval-mode=${interactive ? 'default' : 'yolo'}`, ...(modelId ? [`--model=${modelId}`] : [])],
    env: {
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      NO_BROWSER: 'true',
      GOOGLE_API_KEY: '',
      GEMINI_API_KEY: credential.type === 'login' ? '' : credential.secret,
      ...(baseUrl && {
        GOOGLE_GEMINI_BASE_URL: withoutVersion(baseUrl),
        CODE_ASSIST_ENDPOINT: withoutVersion(baseUrl),
      }),
    },
    files: (tree) => ({
      'settings.json': settings(credential.type === 'login' ? 'oauth-personal' : 'gemini-api-key', outside(tree)),
      'GEMINI.md': role.body,
      ...(!interactive && { 'policies/belay.toml': policy }),
    }),
    readSign,
  }),
};
