import { stringify } from 'smol-toml';
import { inherit } from '../workspace/policies.ts';
import { googleLoginFormat } from './google-login.ts';
import { withVersion } from './upstream.ts';
import type { Vendor } from './vendor.ts';

// A Workspace or Code Assist account has to name its project. None of these is a secret.
const projectVariables = ['GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_PROJECT_ID', 'GOOGLE_CLOUD_QUOTA_PROJECT'];

const policy = stringify({ rule: [{ toolName: ['ask_user', 'enter_plan_mode'], decision: 'deny', priority: 999 }] });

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
  aliases: /^(auto.*|pro|flash|flash-lite)$/,
  baseUrl: (own, subscribed) =>
    subscribed
      ? withVersion(own ?? 'https://cloudcode-pa.googleapis.com', '')
      : withVersion(own ?? 'https://generativelanguage.googleapis.com', '/v1beta'),
  home: { path: '.gemini', env: (root) => ({ GEMINI_CLI_HOME: root }) },
  login: {
    file: 'oauth_creds.json',
    account: 'Google',
    format: googleLoginFormat,
    args: ['--skip-trust'],
    files: { 'settings.json': settings('oauth-personal', []) },
    hint: 'Gemini CLI opens now. Sign in, then leave it with /quit.',
  },
  projectSettings: ['.gemini'],
  launch: ({ role, interactive, outside, modelId, subscribed }) => ({
    args: ['--acp', `--approval-mode=${interactive ? 'default' : 'yolo'}`, ...(modelId ? [`--model=${modelId}`] : [])],
    configure: ({ origin, token }, { cwd }) => ({
      env: {
        GEMINI_CLI_NO_RELAUNCH: 'true',
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        NO_BROWSER: 'true',
        GOOGLE_API_KEY: '',
        GEMINI_API_KEY: subscribed ? '' : token,
        ...(subscribed
          ? {
              ...inherit(projectVariables),
              GOOGLE_GENAI_USE_GCA: 'true',
              GOOGLE_CLOUD_ACCESS_TOKEN: token,
              CODE_ASSIST_ENDPOINT: origin,
            }
          : { GOOGLE_GEMINI_BASE_URL: origin }),
      },
      folder: '.gemini',
      files: {
        'settings.json': settings(subscribed ? 'oauth-personal' : 'gemini-api-key', outside(cwd)),
        'GEMINI.md': role.body,
        ...(!interactive && { 'policies/belay.toml': policy }),
      },
    }),
    // It asks there for the account's address, only to show it.
    futileHosts: subscribed ? ['www.googleapis.com'] : [],
  }),
};
