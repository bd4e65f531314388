import { LLMock, type ChatCompletionRequest, type FixtureResponse } from '@copilotkit/aimock';

/** One answer of the model: some words, and at most one use of an OpenCode tool. */
export interface Move {
  say?: string;
  read?: string;
  write?: string;
  content?: string;
  edit?: string;
  find?: string;
  replace?: string;
  run?: string;
  /** Any other tool, with its arguments. */
  tool?: { name: string; input: unknown };
  /** Fails the request with this HTTP status. */
  status?: number;
}

export interface Turn {
  /** The newest prompt, and the first of the conversation. */
  prompt: string;
  opening: string;
  /** From the prompt's first line. Empty outside a campaign. */
  step: string;
  task: string;
  attempt: number;
}

export interface ScriptedModel extends AsyncDisposable {
  baseUrl: string;
  requests: ChatCompletionRequest[];
}

export type Script = (turn: Turn) => Move[] | Promise<Move[]>;

/** A stand-in for a language model, on loopback. It plays a turn's moves in order, one per request. */
export async function startScriptedModel(script: Script, chunkMs = 0): Promise<ScriptedModel> {
  const server = new LLMock({
    host: '127.0.0.1',
    port: 0,
    logLevel: 'silent',
    latency: chunkMs,
    chunkSize: chunkMs > 0 ? 24 : 4096,
  });
  const requests: ChatCompletionRequest[] = [];
  server.addFixture({
    match: { predicate: () => true },
    response: (request) => {
      requests.push(request);
      return respond(request, script);
    },
  });
  await server.start();
  return { baseUrl: `${server.url}/v1`, requests, [Symbol.asyncDispose]: () => server.stop() };
}

function textOf(content: ChatCompletionRequest['messages'][number]['content'] | undefined): string {
  return typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');
}

async function respond({ messages, tools }: ChatCompletionRequest, script: Script): Promise<FixtureResponse> {
  // Agents also ask for titles and summaries, with no tools on offer.
  if (!tools?.length) return { content: 'Scripted conversation' };
  const asked = messages.findLastIndex(({ role }) => role === 'user');
  const prompt = textOf(messages[asked]?.content);
  const [, step = '', task = '', attempt = '0'] = /^Step: (\w+) \| Task: (.+?) \| Attempt: (\d+)/.exec(prompt) ?? [];
  const opening = textOf(messages.find(({ role }) => role === 'user')?.content);
  const moves = await script({ prompt, opening, step, task, attempt: Number(attempt) });
  const move = moves[messages.slice(asked).filter(({ role }) => role === 'assistant').length] ?? { say: 'Done.' };
  if (move.status) return { status: move.status, error: { message: move.say ?? 'Scripted failure' } };
  const call = toolCallOf(move);
  if (!call) return { content: move.say ?? '' };
  const toolCalls = [{ name: call.name, arguments: JSON.stringify(call.input) }];
  return move.say ? { content: move.say, toolCalls } : { toolCalls };
}

function toolCallOf({ read, write, content, edit, find, replace, run, tool }: Move): Move['tool'] {
  if (read) return { name: 'read', input: { filePath: read } };
  if (write) return { name: 'write', input: { filePath: write, content } };
  if (edit) return { name: 'edit', input: { filePath: edit, oldString: find, newString: replace } };
  return run ? { name: 'bash', input: { command: run, description: run } } : tool;
}
