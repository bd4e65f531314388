import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { z } from 'zod';
import { retriedFailure } from './failure.ts';
import { deniedGitVerbs, type AgentEvent, type Sign } from './profile.ts';
import type { Vendor } from './vendor.ts';

const metaSchema = z.object({
  codex: z.union([
    z.object({ threadStatus: z.object({ type: z.literal('systemError') }) }),
    z.object({
      error: z.object({ willRetry: z.literal(true), message: z.string(), additionalDetails: z.string().nullish() }),
    }),
  ]),
});

/** Codex ends a turn with `end_turn` even when its provider failed. Only the thread's status tells. */
function readSign(event: AgentEvent): Sign | null {
  if (event.from !== 'update' || event.update.sessionUpdate !== 'session_info_update') return null;
  const { _meta: meta } = event.update;
  const news = metaSchema.safeParse(meta).data?.codex;
  if (!news) return null;
  if ('threadStatus' in news) return { kind: 'failed' };
  return { kind: 'retrying', failure: retriedFailure(news.error.additionalDetails ?? news.error.message) };
}

const deniedGitHint =
  'Belay makes the commits, and git is read-only here. To undo an edit, write the file back from `git show HEAD:<path>`.';

// Its rules match leading words and have no wildcards, so other options of git's get past them, to the read-only git directory.
const rules = [[], ['-C', '.'], ['--no-pager']]
  .map((options) => JSON.stringify(['git', ...options, deniedGitVerbs]))
  .map(
    (words) => `prefix_rule(pattern=${words}, decision="forbidden", justification=${JSON.stringify(deniedGitHint)})\n`,
  )
  .join('');

export const codex: Vendor = {
  name: 'codex',
  adapter: { package: '@agentclientprotocol/codex-acp', version: '2.13.0', program: 'codex-acp' },
  dollars: false,
  hosts: { key: ['api.openai.com'], login: ['chatgpt.com', 'auth.openai.com'] },
  home: { path: '.codex', env: (root) => ({ CODEX_HOME: join(root, '.codex') }) },
  login: { file: 'auth.json', account: 'ChatGPT', args: ['cli', 'login'] },
  projectSettings: ['.codex'],
  launch({ role, interactive, modelId, baseUrl, credential }) {
    const provider = {
      name: baseUrl ? new URL(baseUrl).host : 'OpenAI',
      wire_api: 'responses',
      request_max_retries: 2,
      stream_max_retries: 2,
      ...(baseUrl && { base_url: baseUrl }),
      ...(credential.type === 'login'
        ? { requires_openai_auth: true }
        : { env_key: 'BELAY_MODEL_KEY', base_url: baseUrl ?? 'https://api.openai.com/v1' }),
    };
    const config = stringify({
      ...(modelId && { model: modelId }),
      model_provider: 'belay',
      model_providers: { belay: provider },
      developer_instructions: role.body,
      project_doc_fallback_filenames: ['CLAUDE.md'],
      cli_auth_credentials_store: 'file',
      check_for_update_on_startup: false,
      // A login shell would replace the sandbox's PATH with the system's.
      allow_login_shell: interactive,
      analytics: { enabled: false },
      features: { plugins: false, apps: false },
    });
    return {
      args: [],
      env: {
        INITIAL_AGENT_MODE: interactive ? 'read-only' : 'agent-full-access',
        CODEX_API_KEY: '',
        ...(credential.type !== 'login' && { BELAY_MODEL_KEY: credential.secret }),
      },
      files: () => ({ 'config.toml': config, 'rules/default.rules': interactive ? '' : rules }),
      readSign,
    };
  },
};
