import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const providerHosts = [
  'api.anthropic.com',
  'platform.claude.com',
  'api.openai.com',
  'chatgpt.com',
  'auth.openai.com',
  'generativelanguage.googleapis.com',
  'cloudcode-pa.googleapis.com',
  'oauth2.googleapis.com',
  'openrouter.ai',
  'opencode.ai',
];

const json = (response, value) => response.setHeader('content-type', 'application/json').end(JSON.stringify(value));

/** A Google login's API wraps Gemini's, and has a few calls about the account. */
async function codeAssist(call: string, body, response, ask) {
  if (call === 'loadCodeAssist') return json(response, { currentTier: { id: 'standard-tier' } });
  if (!/generateContent/i.test(call)) return json(response, {});
  const answer = await ask(`/v1beta/models/${body.model}:${call}`, JSON.stringify(body.request));
  if (call === 'generateContent') return json(response, { response: await answer.json() });
  response.setHeader('content-type', 'text/event-stream');
  response.end((await answer.text()).replace(/^data: (.*)$/gm, 'data: {"response":$1}'));
}

/**
 * The providers under their real names, over TLS, as a company's network offers them: behind a proxy, and signed by an
 * authority of its own. The proxy connects to nothing. It answers every name itself.
 */
export async function standInProviders({ project, model }, renewed: object | null) {
  const [keyFile, certificate] = ['key.pem', 'authority.pem'].map((name) => join(project.folder, name));
  const names = `subjectAltName=${providerHosts.map((host) => `DNS:${host}`).join()}`;
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=stand-in'.split(' ');
  execFileSync('openssl', [...flags, '-addext', names, '-keyout', keyFile, '-out', certificate], { stdio: 'ignore' });

  const requests = [];
  const ask = (path, body) =>
    fetch(new URL(path, model.baseUrl), { method: 'POST', body, headers: { 'content-type': 'application/json' } });
  const serve = async (incoming, response) => {
    const { url, headers } = incoming;
    const body = await text(incoming).catch(() => '');
    requests.push({ url: `https://${headers.host}${url}`, headers, body });
    if (url.endsWith('/token'))
      return renewed ? json(response, renewed) : response.writeHead(400).end('{"error":"invalid_grant"}');
    const [, call] = /^\/v1internal:(\w+)/.exec(url) ?? [];
    if (call) return codeAssist(call, JSON.parse(body), response, ask);
    const answer = await ask(url.replace(/^\/(backend-api\/codex|api\/v1|inference\/\w+\/v1)\//, '/v1/'), body);
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(await answer.text());
  };
  const identity = { key: readFileSync(keyFile), cert: readFileSync(certificate) };
  const providers = createSecureServer(identity, (incoming, response) => void serve(incoming, response));
  const sockets = new Set();
  const proxy = createServer().on('connect', (_, socket) => {
    sockets.add(socket.on('error', () => {}));
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    providers.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  Object.assign(project.env, { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, SSL_CERT_FILE: certificate });
  return {
    requests,
    [Symbol.dispose]() {
      for (const socket of sockets) socket.destroy();
      proxy.close();
    },
  };
}
