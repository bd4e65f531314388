import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { PassThrough, type Writable } from 'node:stream';

// The Windows helper gives a command neither Belay's standard input, which an agent is spoken to through, nor its
// environment, and its command line is short and open to view. So bash fetches all three from a loopback port.

/** Takes the port and the token as its arguments. One line with no backslash, which Windows' quoting leaves whole. */
export const fetchScript = `exec 3<>/dev/tcp/127.0.0.1/$1 && echo $2 >&3 && IFS= read -r -d '' fed <&3 && eval "$fed"`;

/** Only Git Bash's own programs can read its sockets, so `cat` turns the rest of the feed into a pipe. */
const becomeInput = 'exec < <(exec /bin/cat <&3 2>/dev/null) 3<&-';

export interface Feed extends Disposable {
  args: string[];
  stdin: Writable;
}

/** Serves `script`, and then whatever is written to `stdin`, once, to whoever has the token. */
export async function openFeed(script: string): Promise<Feed> {
  const token = randomBytes(24).toString('hex');
  const stdin = new PassThrough();
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    let heard = '';
    socket.on('error', () => {});
    socket.on('data', (data) => {
      heard += data.toString();
      if (heard.length <= token.length) return;
      if (heard !== `${token}\n` || !server.listening) return void socket.destroy();
      server.close();
      socket.write(`${becomeInput}\n${script}\0`);
      stdin.pipe(socket);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    args: [String((server.address() as AddressInfo).port), token],
    stdin,
    [Symbol.dispose]() {
      server.close();
      for (const stream of [stdin, ...sockets]) stream.destroy();
    },
  };
}
