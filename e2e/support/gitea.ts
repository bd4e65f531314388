import { execa } from 'execa';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { Project } from './project.ts';

export const hasGitea = which.sync('gitea', { nothrow: true }) !== null;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real Gitea on the loopback, with the users `owner` and `other`. Its pages are short, so that every list has several. */
export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), 'belay-gitea-'));
  const [port, sshPort] = [await freePort(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const settings = {
    '': { RUN_USER: userInfo().username, WORK_PATH: folder, I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: true },
    server: {
      HTTP_ADDR: '127.0.0.1',
      HTTP_PORT: port,
      ROOT_URL: url,
      OFFLINE_MODE: true,
      LFS_START_SERVER: true,
      START_SSH_SERVER: true,
      BUILTIN_SSH_SERVER_USER: 'git',
      SSH_LISTEN_HOST: '127.0.0.1',
      SSH_PORT: sshPort,
    },
    database: { DB_TYPE: 'sqlite3', SQLITE_JOURNAL_MODE: 'WAL', SQLITE_TIMEOUT: 20_000 },
    security: { INSTALL_LOCK: true },
    api: { MAX_RESPONSE_ITEMS: 2 },
    'cron.update_checker': { ENABLED: false },
    actions: { ENABLED: false },
  };
  const config = join(folder, 'app.ini');
  const lines = Object.entries(settings).flatMap(([section, values]) => [
    section && `[${section}]`,
    ...Object.entries(values).map(([key, value]) => `${key} = ${value}`),
  ]);
  writeFileSync(config, lines.join('\n'));
  const gitea = execa({
    env: { PATH: process.env.PATH, HOME: folder, USER: userInfo().username },
    extendEnv: false,
    cwd: folder,
  });
  await gitea`gitea --config ${config} migrate`;
  const tokens = { owner: '', other: '' };
  for (const name of Object.keys(tokens)) {
    const flags = ['--random-password', '--must-change-password=false', '--access-token'];
    const { stdout } =
      await gitea`gitea --config ${config} admin user create --username ${name} --email ${name}@example.com ${flags}`;
    tokens[name] = /\b[0-9a-f]{40}\b/.exec(stdout)[0];
  }
  const server = gitea({ reject: false, all: true })`gitea --config ${config} web`;
  void server.then(({ all, signal }) => signal === 'SIGKILL' || console.error(`Gitea ended.\n${all.slice(-4000)}`));
  await new Promise((resolve, reject) => {
    server.all.on('data', (text) => String(text).includes('Starting new Web server') && resolve(null));
    void server.then(() => reject(new Error('Gitea did not start.')));
  });

  const as = (user: keyof typeof tokens) => async (method: string, path: string, body?: unknown) => {
    const headers = { authorization: `token ${tokens[user]}`, 'content-type': 'application/json', connection: 'close' };
    const answer = await fetch(`${url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await answer.text();
    if (!answer.ok) throw new Error(`${method} ${path}: ${answer.status} ${text}`);
    return text.startsWith('<') ? text : text && JSON.parse(text);
  };
  const [owner, other] = [as('owner'), as('other')];
  const signedIn = (user: keyof typeof tokens, path: string) =>
    `${url.replace('//', `//${user}:${tokens[user]}@`)}/${path}.git`;
  let count = 0;

  return {
    url,
    sshPort,
    tokens,
    owner,
    other,

    /** A project whose `origin` is a new repository of the owner's, to which the other user may push. */
    async project(files: Record<string, string | null> = {}, { shared = true, project = new Project(files) } = {}) {
      const name = `maths-${++count}`;
      const path = `owner/${name}`;
      await owner('POST', 'user/repos', { name, default_branch: 'trunk' });
      if (shared) await owner('PUT', `repos/${path}/collaborators/other`, { permission: 'write' });
      project.git('remote', 'add', 'origin', `${url}/${path}.git`);
      project.git('push', '--quiet', signedIn('owner', path), 'trunk');
      project.env.FORGE_TOKEN = tokens.owner;
      const forges = { '127.0.0.1': { kind: 'gitea', url, token_env: 'FORGE_TOKEN' } };
      project.configure({ forges });
      const theirs = join(project.folder, 'colleague');
      project.git('clone', '--quiet', signedIn('other', path), theirs);
      const colleague = (...args: string[]) => project.git('-C', theirs, ...args);
      return Object.assign(project, {
        path,
        forges,
        api: `repos/${path}`,
        colleague,
        tipOnForge: (branch: string, repo = path) =>
          project.git('ls-remote', `${url}/${repo}.git`, `refs/heads/${branch}`).split('\t')[0],
        colleaguePushes(branch: string, files: Record<string, string>, from = branch) {
          colleague('fetch', '--quiet');
          colleague('checkout', '--quiet', '-B', branch, `origin/${from}`);
          for (const [file, text] of Object.entries(files)) writeFileSync(join(theirs, file), text);
          colleague('add', '--all');
          colleague('commit', '--quiet', `--message=A colleague adds ${Object.keys(files).join()}`);
          colleague('push', '--quiet', 'origin', branch);
          return colleague('rev-parse', 'HEAD');
        },
      });
    },

    async [Symbol.asyncDispose]() {
      server.kill('SIGKILL');
      await server;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
