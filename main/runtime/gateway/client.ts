import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { proxyFor } from '#main/system/sandbox/parent-proxy.ts';
import { messageOf } from '#shared/errors.ts';
import { trustedAuthorities } from './authorities.ts';
import { GatewayError } from './failure.ts';

export interface Outgoing {
  method: string;
  headers: OutgoingHttpHeaders;
  body: Buffer | string;
  signal: AbortSignal;
}

const agents = new Map<string, http.Agent>();
let authorities: SecureContext | undefined;
const trusted = (): SecureContext => (authorities ??= trustedAuthorities());

function agentFor(url: URL): http.Agent {
  const proxy = proxyFor(url);
  const key = `${url.protocol} ${proxy?.href}`;
  const secure = url.protocol === 'https:';
  const options = { keepAlive: true, ...(proxy?.protocol === 'https:' && { secureContext: trusted() }) };
  const agent =
    agents.get(key) ??
    (proxy
      ? secure
        ? new HttpsProxyAgent(proxy, options)
        : new HttpProxyAgent(proxy, options)
      : new (secure ? https : http).Agent(options));
  agents.set(key, agent);
  return agent;
}

/** One request, through the user's proxy and with their authorities. It follows no redirect. */
export function send(url: URL, outgoing: Outgoing): Promise<IncomingMessage> {
  const { method, headers, body, signal } = outgoing;
  const secure = url.protocol === 'https:';
  const options = { method, headers, signal, agent: agentFor(url), ...(secure && { secureContext: trusted() }) };
  return new Promise((resolve, reject) => {
    let answered = false;
    const request = (secure ? https : http).request(url, options, (answer) => {
      answered = true;
      resolve(answer);
    });
    request.on('error', (error: NodeJS.ErrnoException) => {
      if (answered) return;
      // The server had closed an idle connection just as it was used again.
      if (request.reusedSocket && error.code === 'ECONNRESET') resolve(send(url, outgoing));
      else reject(unreachable(url, error));
    });
    request.end(body);
  });
}

function unreachable({ host }: URL, error: NodeJS.ErrnoException): GatewayError {
  // Waiting does not mend a certificate.
  return /CERT|SIGNATURE/.test(error.code ?? '')
    ? new GatewayError(
        'provider',
        `The certificate of ${host} is not trusted (${error.message}). If your network has its own authority, name its file in NODE_EXTRA_CA_CERTS.`,
      )
    : new GatewayError('outage', `${host} cannot be reached (${messageOf(error) || error.code}).`);
}

/** Answers are asked for uncompressed, and some proxies compress them even so. */
export function plainBody(answer: IncomingMessage): Readable {
  const encoding = answer.headers['content-encoding'] ?? 'identity';
  if (encoding === 'identity') return answer;
  return pipeline(answer, encoding === 'br' ? createBrotliDecompress() : createUnzip(), () => {});
}

/** Null if there is more than `mostBytes`. */
export async function readAtMost(stream: Readable, mostBytes: number): Promise<Buffer | null> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > mostBytes) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
