import { LLMock, type ChatCompletionRequest, type FixtureResponse } from '@copilotkit/aimock';

/** One answer of the model: some words, and a use of a tool. */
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
  /** More uses of tools, in the same answer. */
  also?: Move[];
  /** Fails the request with this HTTP status. */
  status?: number;
  /** What the request is said to have used. */
  tokens?: number;
}

export interface Turn {
  /** The newest prompt, and the first of the conversation. */
  prompt: string;
  opening: string;
  /** From the prompt's `Step:` line. Empty outside a campaign. */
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
  // Some put notes of their own before the prompt, and send reminders in the user's name.
  const asked = messages.findLastIndex(({ role, content }) => role === 'user' && withoutNotes(textOf(content)));
  const prompt = withoutNotes(textOf(messages[asked]?.content));
  const [, step = '', task = '', attempt = '0'] = /^Step: (\w+) \| Task: (.+?) \| Attempt: (\d+)/m.exec(prompt) ?? [];
  const opening =
    messages.map(({ role, content }) => role === 'user' && withoutNotes(textOf(content))).find(Boolean) || '';
  const moves = await script({ prompt, opening, step, task, attempt: Number(attempt) });
  const move = moves[messages.slice(asked).filter(({ role }) => role === 'assistant').length] ?? { say: 'Done.' };
  if (move.status) return { status: move.status, error: { message: move.say ?? 'Scripted failure' } };
  const usage = move.tokens ? { usage: usageOf(move.tokens) } : {};
  const offered = tools.map((tool) => tool.function.name);
  const calls = [move, ...(move.also ?? [])].flatMap((it) => toolCallOf(it, offered) ?? []);
  if (calls.length === 0) return { content: move.say ?? '', ...usage };
  const toolCalls = calls.map(({ name, input }) => ({ name, arguments: JSON.stringify(input) }));
  return move.say ? { content: move.say, toolCalls, ...usage } : { toolCalls, ...usage };
}

function withoutNotes(text: string): string {
  return text.replace(/<(system-reminder|session_context|environment_context)>.*?<\/\1>/gs, '').trimStart();
}

/** In each provider's words. */
function usageOf(tokens: number): Record<string, number> {
  const used = ['prompt_tokens', 'total_tokens', 'input_tokens', 'promptTokenCount', 'totalTokenCount'];
  const none = ['completion_tokens', 'output_tokens', 'candidatesTokenCount'];
  return Object.fromEntries([...used.map((key) => [key, tokens]), ...none.map((key) => [key, 0])]);
}

/** `offered` shows which agent is asking. Only OpenCode is scripted to read and edit. */
function toolCallOf({ read, write, content, edit, find, replace, run, tool }: Move, offered: string[]): Move['tool'] {
  if (read) return { name: 'read', input: { filePath: read } };
  if (edit) return { name: 'edit', input: { filePath: edit, oldString: find, newString: replace } };
  if (!write && !run) return tool;
  const calls = write
    ? {
        write: { filePath: write, content },
        Write: { file_path: write, content },
        write_file: { file_path: write, content },
        exec_command: { cmd: `printf %s '${content?.replaceAll("'", `'\\''`)}' >'${write}'` },
      }
    : {
        bash: { command: run, description: run },
        Bash: { command: run },
        run_shell_command: { command: run },
        exec_command: { cmd: run },
      };
  const entries = Object.entries(calls);
  const [name = '', input] = entries.find(([it]) => offered.includes(it)) ?? entries[0] ?? [];
  return { name, input };
}
