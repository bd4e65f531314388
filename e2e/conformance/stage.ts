import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer, request, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { vendors } from '#main/runtime/agents/adapters.ts';
import { startScriptedModel, type Script } from '#main/services/demo/scripted-model.ts';
import { Project } from '../support/project.ts';
import { sourceFor, testFor } from '../support/starter-files.ts';
import { agentsHome } from './installed.mjs';

export const agents = ['opencode', 'claude', 'codex', 'gemini'];
export const dummyKey = 'dummy-key-0123456789';

export const byTheBook: Script = ({ step }) => [
  step === 'red'
    ? { write: 'test/one.test.js', content: testFor('one'), tokens: 1000 }
    : { write: 'src/one.js', content: sourceFor('one'), tokens: 1000 },
  { say: 'Done.', tokens: 1000 },
];

export const toolResults = ({ messages }) =>
  messages.filter(({ role }) => role === 'tool').map(({ content }) => JSON.stringify(content));

export function refuse(response: ServerResponse, status: number, error = {}, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ error: { message: 'Scripted failure', ...error } }));
}

/** A project that uses a real agent, on the scripted model, behind a server that a test can make fail. */
export async function stage(agent: string, script: Script, files: Record<string, string> = {}) {
  const project = new Project(files);
  const model = await startScriptedModel(script);
  const provider = {
    /** The credential of each request that carries a prompt. */
    credentials: [] as string[],
    /** Returns true for a request that it has dealt with. */
    intercept: (_response: ServerResponse, _request: { url: string; body: string; headers: object }): boolean | void =>
      false,
  };
  const handle = async (incoming, response) => {
    const { method, headers, url = '' } = incoming;
    const body = await text(incoming).catch(() => '');
    if (body.includes('Step: '))
      provider.credentials.push(String(headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization));
    if (provider.intercept(response, { url, body, headers })) return;
    request(new URL(url, model.baseUrl), { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end(body);
  };
  const server = createServer((incoming, response) => void handle(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;

  for (const { name, adapter } of Object.values(vendors)) {
    const installed = join(agentsHome, 'agents', name, adapter.version);
    if (!existsSync(installed)) throw new Error(`${name} is not installed. Use \`npm run conformance\`.`);
    mkdirSync(join(project.belayHome, 'agents', name), { recursive: true });
    symlinkSync(installed, join(project.belayHome, 'agents', name, adapter.version));
  }
  project.env.MOCK_KEY = dummyKey;
  /** `model` may name a hosted provider, which is then served from here. */
  const chooseModel = (name: string, more = {}, settings = {}) => {
    const providers = { [name.split('/')[0]]: { base_url: baseUrl, key_env: 'MOCK_KEY', ...settings } };
    project.configure({ agent, model: name, providers, ...more });
  };
  chooseModel('mock/scripted');
  return {
    project,
    model,
    provider,
    chooseModel,
    async [Symbol.asyncDispose]() {
      await project[Symbol.asyncDispose]();
      server.closeAllConnections();
      server.close();
      await model[Symbol.asyncDispose]();
    },
  };
}
