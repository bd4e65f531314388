import type { Policy, Sandbox, SandboxedProcess } from '#main/system/sandbox/sandbox.ts';
import { Gateway, type GatewayEvent } from '../gateway/gateway.ts';
import type { Meter } from '../gateway/meter.ts';
import type { Credential } from '../gateway/upstream.ts';
import { AgentConnection, type AgentListener } from './connection.ts';
import type { AgentProfile } from './profile.ts';

/** One agent in its sandbox, and the gateway that it reaches its model through. */
export interface AgentProcess extends AsyncDisposable {
  connection: AgentConnection;
  child: SandboxedProcess;
}

export interface AgentLaunch {
  sandbox: Sandbox;
  policy: Policy;
  /** Bash that runs in the sandbox before the agent. */
  before?: string;
  profile: AgentProfile;
  meter: Meter;
  listener: AgentListener & { onGateway(event: GatewayEvent): void };
}

// In the sandbox, since the host must not follow whatever an earlier agent left in that home. Release 0.1.0 left a link
// where OpenCode keeps its data.
const writeSettings = `
folder=~/$1 count=$2; shift 2
[ ! -L ~/.local/share/opencode ] || rm ~/.local/share/opencode
rm -rf "$folder" || exit
while ((count--)); do
  file=$folder/$1
  mkdir -p "\${file%/*}" && printf %s "$2" >"$file" || exit
  [[ $2 != '#!'* ]] || chmod +x "$file"
  shift 2
done
exec "$@"`;

/** Adds each renewed token to `secrets`. */
function watched(credential: Credential, secrets: string[]): Credential {
  return {
    secrets: credential.secrets,
    async grant(refused) {
      const grant = await credential.grant(refused);
      secrets.push(...credential.secrets.filter((secret) => !secrets.includes(secret)));
      return grant;
    },
  };
}

export async function launchAgent({
  sandbox,
  policy,
  before = '',
  profile,
  meter,
  listener,
}: AgentLaunch): Promise<AgentProcess> {
  const { upstream, configure } = profile.gateway ?? {};
  const credential = upstream?.credential ? watched(upstream.credential, profile.secrets) : null;
  const gateway =
    upstream && (await Gateway.open({ ...upstream, credential }, meter, (event) => listener.onGateway(event)));
  try {
    const settings = gateway
      ? configure?.(gateway.endpoint, { cwd: policy.cwd, home: policy.env.HOME ?? '' })
      : profile.settings;
    const hosts = gateway ? [...policy.hosts, new URL(gateway.endpoint.origin).host] : policy.hosts;
    const files = Object.entries(settings?.files ?? {});
    const child = await sandbox.launch({ ...policy, hosts }, before + (settings ? writeSettings : 'exec "$@"'), {
      args: [...(settings ? [settings.folder, String(files.length), ...files.flat()] : []), ...profile.command],
      env: settings?.env,
    });
    const connection = new AgentConnection(child, listener);
    return {
      connection,
      child,
      async [Symbol.asyncDispose]() {
        await connection[Symbol.asyncDispose]();
        await gateway?.[Symbol.asyncDispose]();
      },
    };
  } catch (error) {
    await gateway?.[Symbol.asyncDispose]();
    throw error;
  }
}
