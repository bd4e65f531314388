import { join } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import { stringify } from 'smol-toml';
import { z } from 'zod';
import type { LoginFormat } from '../gateway/subscription.ts';
import { chatGptBaseUrl, chatGptClientId, chatGptHeaders, chatGptTokenUrl, expiryOf } from './chatgpt.ts';
import { codexRelay } from './codex-copilot.ts';
import type { Vendor } from './vendor.ts';

const tokensSchema = z.looseObject({
  access_token: z.string().min(1),
  refresh_token: z.string().nullish(),
  account_id: z.string().nullish(),
});

const loginFormat: LoginFormat = {
  read(file) {
    const tokens = tokensSchema.safeParse(file.tokens).data;
    if (!tokens) return null;
    const { access_token: access, refresh_token, account_id } = tokens;
    return {
      access,
      refresh: refresh_token ?? undefined,
      expiresAt: expiryOf(access),
      headers: chatGptHeaders(access, account_id),
    };
  },
  write: (file, { access, refresh, idToken }) => ({
    ...file,
    tokens: {
      ...tokensSchema.parse(file.tokens),
      access_token: access,
      refresh_token: refresh,
      ...(idToken && { id_token: idToken }),
    },
    last_refresh: new Date().toISOString(),
  }),
  renewal: () => ({
    url: process.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE || chatGptTokenUrl,
    as: 'json',
    fields: { client_id: chatGptClientId },
  }),
};

const failedSchema = z.object({
  _meta: z.object({ codex: z.object({ threadStatus: z.object({ type: z.literal('systemError') }) }) }),
});

/** Codex ends a turn with `end_turn` even when it failed. Only the thread's status tells. */
function endsInError(update: acp.SessionUpdate): boolean {
  return update.sessionUpdate === 'session_info_update' && failedSchema.safeParse(update).success;
}

export const codex: Vendor = {
  name: 'codex',
  adapter: { package: '@agentclientprotocol/codex-acp', version: '2.13.0', program: 'codex-acp' },
  baseUrl: (own, subscribed) => own ?? (subscribed ? chatGptBaseUrl : 'https://api.openai.com/v1'),
  home: { path: '.codex', env: (root) => ({ CODEX_HOME: join(root, '.codex') }) },
  login: {
    file: 'auth.json',
    account: 'ChatGPT',
    format: () => loginFormat,
    keyIn: (file) => z.string().min(1).safeParse(file.OPENAI_API_KEY).data,
    args: ['cli', 'login'],
  },
  projectSettings: ['.codex'],
  launch: ({ program, role, interactive, modelId, context, ownServer }) => ({
    args: [],
    configure({ origin, token }, { home }) {
      const provider = {
        // By this name it knows that the server can compact a conversation.
        name: ownServer ? 'Belay' : 'OpenAI',
        base_url: `${origin}/v1`,
        env_key: 'BELAY_GATEWAY_TOKEN',
        wire_api: 'responses',
        request_max_retries: 2,
        stream_max_retries: 2,
      };
      const config = stringify({
        ...(modelId && { model: modelId }),
        ...(context && { model_context_window: context }),
        model_provider: 'belay',
        model_providers: { belay: provider },
        developer_instructions: role.body,
        project_doc_fallback_filenames: ['CLAUDE.md'],
        cli_auth_credentials_store: 'file',
        check_for_update_on_startup: false,
        // A login shell would replace the sandbox's PATH with the system's.
        allow_login_shell: false,
        analytics: { enabled: false },
        features: { plugins: false, apps: false },
      });
      return {
        env: {
          INITIAL_AGENT_MODE: interactive ? 'read-only' : 'agent-full-access',
          CODEX_API_KEY: '',
          BELAY_GATEWAY_TOKEN: token,
          ...(interactive && { CODEX_PATH: join(home, '.codex', 'relay.cjs') }),
        },
        folder: '.codex',
        files: {
          'config.toml': config,
          ...(interactive && { 'relay.cjs': codexRelay(program) }),
        },
      };
    },
    endsInError,
  }),
};
