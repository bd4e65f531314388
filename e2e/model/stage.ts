import { execa } from 'execa';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Project } from '../support/project.ts';
import { llamaFolder, weights } from './installed.mjs';

/** llama.cpp's server. It listens on a socket file, so there is no port to choose. */
export async function serveModel(context: number) {
  const folder = mkdtempSync(join(tmpdir(), 'belay-model-'));
  const socket = join(folder, 'server.sock');
  const threads = Math.max(1, Math.floor(availableParallelism() - loadavg()[0]));
  const template = join(import.meta.dirname, 'tools.jinja');
  const server = execa({
    buffer: false,
    reject: false,
    all: true,
  })`${join(llamaFolder, 'bin', 'llama-server')} --model ${weights} --host ${socket} --ctx-size ${context} --threads ${threads} --parallel 1 --seed 1 --flash-attn on --chat-template-file ${template}`;
  let log = '';
  await new Promise((ready, failed) => {
    server.all.on('data', (chunk) => /server is listening/.test((log = (log + chunk).slice(-4000))) && ready(null));
    void server.then(() => failed(new Error(`llama-server ended:\n${log}`)));
  });
  return {
    socket,
    async [Symbol.asyncDispose]() {
      server.kill('SIGKILL');
      await server;
      rmSync(folder, { recursive: true });
    },
  };
}

interface Options {
  /** Replaces fields of each request that offers tools. */
  steer?: () => object;
  files?: Record<string, string>;
}

/** A project whose OpenCode uses that server, through a relay that keeps the answers. */
export async function stage({ socket }: { socket: string }, { steer, files }: Options = {}) {
  const chunks: Buffer[] = [];
  const events = () =>
    [...String(Buffer.concat(chunks)).matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
  const handle = async (incoming, response) => {
    const asked = JSON.parse(await text(incoming));
    // A small model rambles until it is stopped.
    const body = JSON.stringify({ ...asked, temperature: 0, max_tokens: 30, ...(asked.tools && steer?.()) });
    const onward = request({ socketPath: socket, path: incoming.url, method: 'POST' }, (answer) => {
      answer.on('data', (chunk) => chunks.push(chunk));
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers));
    });
    response.on('close', () => onward.destroy());
    onward.on('error', () => response.destroy()).end(body);
  };
  const relay = createServer((incoming, response) => void handle(incoming, response));
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const project = new Project(files);
  project.configure({
    agent: 'opencode',
    model: 'local/smollm2',
    providers: { local: { base_url: `http://127.0.0.1:${relay.address().port}/v1`, context: 8192 } },
  });
  return {
    project,
    said: () =>
      events()
        .map(({ choices }) => choices[0]?.delta.content ?? '')
        .join(''),
    tokens: () => events().reduce((sum, { usage }) => sum + (usage?.total_tokens ?? 0), 0),
    async [Symbol.asyncDispose]() {
      await project[Symbol.asyncDispose]();
      relay.closeAllConnections();
      relay.close();
    },
  };
}
