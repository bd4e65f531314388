import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Project } from './project.ts';
import { honest, planOf } from './starter-files.ts';

/** A track for each name, with one task that adds the module of that name. Task ids differ, so one script plays all. */
export function tracksNamed(...names: string[]) {
  const idOf = (name: string) => `T${names.indexOf(name) + 1}`;
  const releaseFile = (project: Project, name: string) => join(project.folder, 'script', `release-${name}`);
  const turns = Object.assign({}, ...names.map((name) => honest(idOf(name), name)));
  return {
    turns,
    files: Object.fromEntries(names.map((name) => [`specs/${name}/tasks.md`, planOf(`${idOf(name)} Add ${name}`)])),
    /** A script in which each track's first turn lasts until it is released. */
    held: (project: Project) => ({
      ...turns,
      ...Object.fromEntries(
        names.map((name) => [
          `red ${idOf(name)}`,
          { ...turns[`red ${idOf(name)}`], sh: `until [ -e '${releaseFile(project, name)}' ]; do sleep 0.1; done` },
        ]),
      ),
    }),
    release: (project: Project, name: string) => project.write({ [releaseFile(project, name)]: '' }),
  };
}

/** A webhook's server on loopback. It gives the `answers` in turn, and 200 after them. */
export async function startReceiver(...answers: (number | 'hang')[]) {
  const requests: { url: URL; headers: IncomingHttpHeaders; body: string }[] = [];
  const receive = async (request: IncomingMessage, response: ServerResponse) => {
    requests.push({ url: new URL(request.url, origin), headers: request.headers, body: await text(request) });
    const answer = answers.shift() ?? 200;
    if (answer !== 'hang') response.writeHead(answer, { location: '/moved' }).end();
  };
  const server = createServer((request, response) => void receive(request, response).catch(() => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return {
    requests,
    url: `${origin}/secret-topic`,
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}
