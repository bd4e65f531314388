import * as acp from '@agentclientprotocol/sdk';
import type { ChildProcess } from 'node:child_process';
import { Readable } from 'node:stream';
import { messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';

export interface AgentListener {
  onUpdate(notification: acp.SessionNotification): void;
  onPermission(
    request: acp.RequestPermissionRequest,
  ): Promise<acp.RequestPermissionResponse> | acp.RequestPermissionResponse;
}

const handshakeMs = 90_000;
const silenceAfterGarbageMs = 15_000;
const mostGarbageLines = 1000;

/** One agent process, spoken to over ACP. Every request fails, with the cause, once the process is lost. */
export class AgentConnection implements AsyncDisposable {
  readonly #child: ChildProcess;
  readonly #connection: acp.ClientConnection;
  readonly #closed: Promise<void>;
  #stderr = '';
  #fault: string | null = null;
  #garbageLines = 0;
  #garbageTimer: NodeJS.Timeout | undefined;

  constructor(child: ChildProcess, listener: AgentListener) {
    const { stdin, stdout, stderr } = child;
    if (!stdin || !stdout || !stderr) throw new Error('An agent needs piped streams.');
    this.#child = child;
    stdin.on('error', () => {});
    stderr.setEncoding('utf8').on('data', (text: string) => (this.#stderr = (this.#stderr + text).slice(-2000)));
    this.#closed = new Promise((resolve) => {
      const lost = (fault: string): void => {
        this.#fault ??= fault;
        clearTimeout(this.#garbageTimer);
        this.#connection.close();
        resolve();
      };
      child.once('error', (error) => lost(`could not start (${error.message})`));
      child.once('close', (code, signal) =>
        lost(code === null ? `was ended by ${signal}` : `exited with code ${code}`),
      );
    });
    const output = new WritableStream<Uint8Array>({
      write: (bytes) => {
        // The SDK answers a line that is not a message with an error that has no id, and tells nobody else.
        if (bytes.length < 4096 && Buffer.from(bytes).includes('"id":null,"error"')) this.#sawGarbage();
        else stdin.write(bytes);
      },
    });
    const input = Readable.toWeb(stdout) as ReadableStream<Uint8Array>;
    this.#connection = acp
      .client({ name: 'belay' })
      .onNotification('session/update', ({ params }) => {
        clearTimeout(this.#garbageTimer);
        listener.onUpdate(params);
      })
      .onRequest('session/request_permission', ({ params }) => listener.onPermission(params))
      .connect(acp.ndJsonStream(output, input, { maxMessageBytes: limits.agentMessageBytes }));
  }

  get alive(): boolean {
    return this.#fault === null && !this.#connection.signal.aborted;
  }

  initialize(): Promise<acp.InitializeResponse> {
    return this.handshake((agent) =>
      agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} }),
    );
  }

  /** A request that a healthy agent answers without asking its model. */
  async handshake<T>(send: (agent: acp.ClientContext) => Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.#kill(`did not answer within ${handshakeMs / 1000} s`), handshakeMs);
    try {
      return await this.#request(send);
    } finally {
      clearTimeout(timer);
    }
  }

  prompt(sessionId: string, text: string): Promise<acp.PromptResponse> {
    return this.#request((agent) => agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }));
  }

  cancel(sessionId: string): void {
    this.#connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#kill('was stopped');
    await this.#closed;
  }

  async #request<T>(send: (agent: acp.ClientContext) => Promise<T>): Promise<T> {
    try {
      return await send(this.#connection.agent);
    } catch (error) {
      if (error instanceof acp.RequestError && this.alive) throw error;
      // At once: the SDK has cut the pipe, and the exit that follows must not pass for the cause.
      if (error instanceof acp.MessageTooLargeError) this.#kill('sent a message over the size limit');
      // A dying agent closes its output a moment before its exit code is known.
      const grace = setTimeout(() => this.#kill(`broke the protocol (${messageOf(error)})`), 1000);
      await this.#closed;
      clearTimeout(grace);
      const garbage =
        this.#garbageLines > 0 ? ' It wrote output that is not ACP: check that its command starts it in ACP mode.' : '';
      throw new Error(`The agent ${this.#fault}.${garbage}\n${withoutStackFrames(this.#stderr)}`.trim(), {
        cause: error,
      });
    } finally {
      clearTimeout(this.#garbageTimer);
    }
  }

  #sawGarbage(): void {
    clearTimeout(this.#garbageTimer);
    const giveUp = (): void => this.#kill('stopped speaking the protocol');
    if (++this.#garbageLines > mostGarbageLines) giveUp();
    else if (this.alive) this.#garbageTimer = setTimeout(giveUp, silenceAfterGarbageMs).unref();
  }

  #kill(fault: string): void {
    this.#fault ??= fault;
    this.#child.kill('SIGKILL');
    // Unread output, or a grandchild that holds the pipes, would keep the process from counting as closed.
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream?.destroy();
  }
}

function withoutStackFrames(text: string): string {
  return text.replace(/^\s+at .*\n?/gm, '');
}
