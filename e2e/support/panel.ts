import { parse, stringify } from 'devalue';
import { on, once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { WebSocket } from 'ws';
import { panelProtocol, socketPath } from '#shared/api/panel.ts';

/** Waits for a command that was started with --json to serve the panel. */
export async function servedBy(child) {
  let printed = '';
  for await (const [chunk] of on(child.stdout, 'data', { close: ['end'] })) {
    printed += chunk;
    if (printed.endsWith('}\n')) break;
  }
  const { url, port, link_file } = JSON.parse(printed || '{}');
  if (!url) throw new Error(`No panel was served: ${(await child).stderr}`);
  return {
    url: url as string,
    port: port as number,
    token: url.split('#token=')[1] as string,
    linkFile: link_file as string,
    // Wrapped, or awaiting this result would await the process.
    process: () => child,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child;
    },
  };
}

/** Speaks to the panel as its page does. */
export async function connectPage({ port, token }: { port: number; token: string }, after?: number) {
  const query = after === undefined ? '' : `?after=${after}`;
  const socket = new WebSocket(`ws://127.0.0.1:${port}${socketPath}${query}`, [panelProtocol, token]);
  const messages: ReturnType<typeof parse>[] = [];
  socket.on('message', (data: Buffer) => messages.push(parse(data.toString())));
  await once(socket, 'open');
  const next = async (wanted: (message) => boolean) => {
    while (!messages.some(wanted)) await once(socket, 'message');
    return messages.find(wanted);
  };
  return {
    socket,
    messages,
    next,
    async call(name: string, input: unknown = {}, id: string = crypto.randomUUID()) {
      const [area, method] = name.split('.');
      socket.send(stringify({ type: 'call', id, area, method, input }));
      return (await next((message) => message.id === id)).answer;
    },
    [Symbol.dispose]: () => socket.terminate(),
  };
}

/** Forwards another port to the panel's, as `ssh -L` does, and can fail as a tunnel does. */
export async function openTunnel(port: number) {
  const sockets = new Set<Socket>();
  let state: 'open' | 'deaf' | 'cut' = 'open';
  let requests = '';
  const server = createServer((near) => {
    if (state === 'cut') return near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => [near, far].forEach((end) => end.destroy()));
    }
    near.on('data', (bytes) => (requests += bytes.toString('latin1'))).pipe(far);
    far.on('data', (bytes) => state === 'open' && near.write(bytes));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    state = 'cut';
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: (server.address() as AddressInfo).port,
    /** All that the browser has sent. */
    requests: () => requests,
    /** Calls still arrive, and nothing comes back. */
    deafen: () => void (state = 'deaf'),
    cut,
    mend: () => void (state = 'open'),
    [Symbol.dispose]() {
      cut();
      server.close();
    },
  };
}
