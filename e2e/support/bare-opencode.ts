import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { AgentConnection } from '#main/runtime/agents/connection.ts';
import { openCodeBinary, quietOpenCode } from '#main/runtime/agents/opencode.ts';
import { startScriptedModel, type Script } from '#main/services/demo/scripted-model.ts';
import { root, type Project } from './project.ts';

/**
 * The real OpenCode on the project's throwaway home, with nothing of Belay's in sight. Its network is a loopback of its
 * own, on which a relay leads to the scripted model and nowhere else.
 */
export async function startBareOpenCode(project: Project, script: Script, readOnly: string[] = []) {
  const model = await startScriptedModel(script);
  const { port } = new URL(model.baseUrl);
  const socket = join(project.folder, 'model.sock');
  const relay = createServer((inner) => {
    const outer = connect(Number(port), '127.0.0.1');
    for (const end of [inner, outer]) end.on('error', () => {});
    inner.pipe(outer).pipe(inner);
  });
  await once(relay.listen(socket), 'listening');
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: model.baseUrl, apiKey: 'dummy-key' },
    models: { scripted: { tool_call: true } },
  };
  const walls = [
    ...'--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --unshare-net --unshare-pid --die-with-parent'.split(' '),
    ['--tmpfs', root],
    ['--ro-bind', openCodeBinary(), '/tmp/bin/opencode'],
    ['--bind', project.folder, project.folder],
    ...readOnly.flatMap((path) => ['--ro-bind', path, path]),
  ].flat();
  const launch = 'socat "TCP-LISTEN:$0,bind=127.0.0.1,fork" "UNIX-CONNECT:$1" & exec /tmp/bin/opencode acp';
  const { BELAY_HOME: _, ...env } = project.env;
  const child = spawn('bwrap', [...walls, '--', 'sh', '-c', launch, port, socket], {
    cwd: project.repo,
    env: {
      ...env,
      ...quietOpenCode,
      npm_config_offline: 'true',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'mock/scripted',
        enabled_providers: ['mock'],
        provider: { mock: provider },
      }),
    },
  });
  const updates = [];
  const asked = [];
  const connection = new AgentConnection(child, {
    onUpdate: ({ update }) => updates.push(update),
    onPermission: (request) => (asked.push(request), { outcome: { outcome: 'cancelled' } }),
  });
  await connection.initialize();
  const open = async (mode?: string) => {
    const session = await connection.handshake((agent) =>
      agent.request('session/new', { cwd: project.repo, mcpServers: [] }),
    );
    const { sessionId } = session;
    if (mode) {
      await connection.handshake((agent) =>
        agent.request('session/set_config_option', { sessionId, configId: 'mode', value: mode }),
      );
    }
    return { ...session, say: (text: string) => connection.prompt(sessionId, text) };
  };
  return {
    open,
    updates,
    asked,
    /** The model's log, without the requests for titles. */
    requests: () => model.requests.filter(({ tools }) => tools?.length),
    async [Symbol.asyncDispose]() {
      await connection[Symbol.asyncDispose]();
      relay.close();
      await model[Symbol.asyncDispose]();
    },
  };
}
