import type * as acp from '@agentclientprotocol/sdk';
import { readTranscript } from '#main/system/store/transcript.ts';
import { coalesce } from '#shared/schemas/transcript.ts';
import type { CopilotAgent } from './agent.ts';
import { transcriptPath, type ConversationRecord } from './stored.ts';

export interface OpenSession {
  id: string;
  /** What the agent has yet to be told. */
  preamble: string;
  models: ConversationRecord['models'];
  model: string | null;
}

const historyBytes = 100_000;

/** Loads the agent's own record of the conversation. Where that fails, a new session is told what was said. */
export async function openSession(
  { connection, profile, policy, canLoadSessions }: CopilotAgent,
  repo: string,
  record: ConversationRecord,
): Promise<OpenSession> {
  const place = { cwd: policy.cwd, mcpServers: [], _meta: profile.sessionMeta };
  const earlier = canLoadSessions && record.session;
  const loaded =
    earlier &&
    (await connection
      .handshake((agent) => agent.request('session/load', { ...place, sessionId: earlier }))
      .catch(() => null));
  const session: acp.NewSessionResponse = loaded
    ? { ...loaded, sessionId: earlier }
    : await connection.handshake((agent) => agent.request('session/new', place));
  const models = modelsIn(session.configOptions);
  const model = models.find(({ id }) => id === record.model)?.id ?? profile.sessionOptions.model;
  for (const [configId, value] of Object.entries({ ...profile.sessionOptions, ...(model && { model }) })) {
    await connection.handshake((agent) =>
      agent.request('session/set_config_option', { sessionId: session.sessionId, configId, value }),
    );
  }
  const preamble = loaded
    ? ''
    : [profile.rolePrompt, record.context, record.session && history(repo, record.id)].filter(Boolean).join('\n\n');
  return {
    id: session.sessionId,
    preamble,
    models,
    model: model ?? currentModel(session.configOptions) ?? profile.model,
  };
}

function currentModel(options: acp.SessionConfigOption[] | null | undefined): string | undefined {
  const option = options?.find(({ id }) => id === 'model');
  return option?.type === 'select' ? option.currentValue : undefined;
}

function modelsIn(options: acp.SessionConfigOption[] | null | undefined): ConversationRecord['models'] {
  const option = options?.find(({ id }) => id === 'model');
  if (option?.type !== 'select') return [];
  return option.options
    .flatMap((it) => ('options' in it ? it.options : [it]))
    .map(({ value, name }) => ({ id: value, name }));
}

function history(repo: string, id: string): string {
  const items = coalesce([], readTranscript(transcriptPath(repo, id), 0, historyBytes).events);
  const lines = items.flatMap((item) =>
    item.kind === 'prompt' ? `User: ${item.text}` : item.kind === 'message' ? `You: ${item.text}` : [],
  );
  return `The conversation so far:\n\n${lines.slice(0, -1).join('\n\n')}`;
}
