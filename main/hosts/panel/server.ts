import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, STATUS_CODES, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { panelProtocol, sessionPath, socketPath } from '#shared/api/panel.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { carriesToken, isFromOwnPage } from './guard.ts';
import { hostPages } from './host.ts';
import { readPageFile } from './page.ts';

const loopback = '127.0.0.1';
/** The same each time, so that a tunnel can be kept in `~/.ssh/config`. */
const usualPort = 7326;

const isolation = {
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

export interface Panel extends AsyncDisposable {
  port: number;
  /** Without the token. */
  address: string;
  /** The token is in the fragment, which a browser puts in no request and no Referer. */
  link: string;
}

async function answerRequest(request: IncomingMessage, response: ServerResponse, token: string): Promise<unknown> {
  const plain = (status: number, text?: string): unknown =>
    response.writeHead(status, { ...isolation, 'content-type': 'text/plain; charset=utf-8' }).end(text);
  if (!isFromOwnPage(request.headers)) return plain(403, 'Belay answers only its own page, on 127.0.0.1 or localhost.');
  if (request.method !== 'GET' && request.method !== 'HEAD') return plain(405);
  const [path = '/'] = (request.url ?? '/').split('?');
  if (path === sessionPath || path === socketPath)
    return carriesToken(request.headers, token) ? plain(204) : plain(401, 'Open the link that `belay serve` printed.');
  // The page's files need no token: they are the same in every copy of Belay, and it is they that read the token.
  const { status, headers, body } = await readPageFile(path);
  const named = body && path.startsWith('/assets/') && { 'cache-control': 'max-age=31536000, immutable' };
  return response.writeHead(status, { ...isolation, ...headers, ...named }).end(body);
}

async function listen(server: Server, wanted: number | undefined): Promise<number> {
  try {
    await once(server.listen(wanted ?? usualPort, loopback), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (wanted === undefined) return listen(server, 0);
    throw new BelayError(
      'environment',
      `The panel cannot use port ${wanted} (${messageOf(error)}). Name another with --port, or leave it out.`,
    );
  }
}

/** Serves the renderer and the API on the loopback, to whoever holds this launch's token. */
export async function servePanel({ repo, port: wanted }: { repo?: string; port?: number }): Promise<Panel> {
  const token = randomBytes(32).toString('hex');
  const server = createServer((request, response) => void answerRequest(request, response, token));
  const port = await listen(server, wanted);
  const closing = new AbortController();
  const pages = hostPages(repo ?? null, closing.signal);
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: limits.panelMessageBytes,
    // Diffs and transcripts shrink severalfold, which a slow tunnel feels.
    perMessageDeflate: true,
    handleProtocols: () => panelProtocol,
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    const refuse = (status: number): unknown =>
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
    const [path, query] = (request.url ?? '').split('?');
    if (!isFromOwnPage(request.headers)) return refuse(403);
    if (!carriesToken(request.headers, token)) return refuse(401);
    if (path !== socketPath) return refuse(404);
    const after = new URLSearchParams(query).get('after');
    return sockets.handleUpgrade(request, socket, head, (page) => pages.admit(page, after ? Number(after) : null));
  });
  const address = `http://${loopback}:${port}/`;
  return {
    port,
    address,
    link: `${address}#token=${token}`,
    async [Symbol.asyncDispose]() {
      closing.abort();
      for (const page of sockets.clients) page.terminate();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
