import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

export type Handler = (request: IncomingMessage, response: ServerResponse, body: Buffer) => unknown;

/** An HTTP server on a free port, which keeps the requests that it got. */
export async function serve(handle: Handler) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    void buffer(request).then((body) => handle(request, response, body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    [Symbol.dispose]() {
      server.close().closeAllConnections();
    },
  };
}
