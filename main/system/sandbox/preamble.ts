import { dirname } from 'node:path';
import { holdLifeline } from './lifeline.ts';
import { kernelLimits } from './resources/kernel-limits.ts';
import type { LaunchOptions, LimitedPolicy, Policy } from './sandbox.ts';

const loopbackPort = /^(?:127\.0\.0\.1|localhost):(\d+)$/;

// On macOS, /tmp and the keychain are closed. Claude Code ignores TMPDIR, and programs such as Codex would look for
// certificates in the keychain.
const macVariables = 'export CLAUDE_CODE_TMPDIR="$TMPDIR" SSL_CERT_FILE="${SSL_CERT_FILE:-/etc/ssl/cert.pem}"';

// The helper sets the variables that these build on only as the sandbox starts.
const stubbornTools = [
  // Java takes its home from the password file.
  'export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Duser.home=\\"$HOME\\""',
  // Yarn 2 and later ignore the usual names.
  '[ -z "$HTTPS_PROXY" ] || export YARN_HTTPS_PROXY="$HTTPS_PROXY" YARN_HTTP_PROXY="$HTTPS_PROXY"',
];

/** The environment that a wrapped command is started with. The preamble unpacks it inside the sandbox. */
export function scriptVariables(policy: Policy, script: string, { args = [], env }: LaunchOptions): Policy['env'] {
  // The shell that builds the sandbox starts outside it, in the work tree, and must load no library from there.
  const { LD_LIBRARY_PATH, ...variables } = { ...policy.env, ...env };
  return {
    ...variables,
    ...(LD_LIBRARY_PATH && { BELAY_LIBRARIES: LD_LIBRARY_PATH }),
    ...Object.fromEntries(args.map((arg, index) => [`BELAY_ARG_${index}`, arg])),
    BELAY_SCRIPT: script,
    BELAY_TMPDIR: policy.env.TMPDIR ?? '',
  };
}

/** What runs first inside the sandbox: it corrects the helper's environment, then becomes the script. */
export function preamble({ hosts, env, limits, links = {} }: LimitedPolicy, platform: NodeJS.Platform): string {
  const forwarded = new Map(
    hosts.flatMap((host) => {
      const port = loopbackPort.exec(host)?.[1];
      // On macOS the sandbox is on the host's loopback already.
      return port && platform === 'linux' ? [[Number(port), host] as const] : [];
    }),
  );
  const privateAddress = /^(127\.0\.0\.1$|localhost$|10\.|172\.(1[6-9]|2\d|3[01])\.|192\.168\.)/;
  return [
    holdLifeline,
    'export TMPDIR="$BELAY_TMPDIR"',
    ...stubbornTools,
    platform === 'linux' ? kernelLimits(limits) : macVariables,
    // A socket's whole path must fit in 107 bytes, and tools make theirs there. This /tmp is the sandbox's own.
    ...(process.platform === 'linux' && Buffer.byteLength(env.TMPDIR ?? '') > 64
      ? ['ln -s "$TMPDIR" /tmp/scratch && export TMPDIR=/tmp/scratch']
      : []),
    // The helper exempts private addresses from its proxy, which leaves an allowed one with no route.
    ...(hosts.some((host) => privateAddress.test(host)) ? [narrowNoProxy(hosts)] : []),
    ...[...forwarded].map(([port, host]) => forward(port, host)),
    ...(platform === 'linux' ? makeLinks(links) : []),
    'script=$BELAY_SCRIPT; args=()',
    'while name=BELAY_ARG_${#args[@]}; [ -n "${!name+set}" ]; do args+=("${!name}"); unset "$name"; done',
    '[ -z "$BELAY_LIBRARIES" ] || export LD_LIBRARY_PATH="$BELAY_LIBRARIES"',
    'unset BELAY_SCRIPT BELAY_TMPDIR BELAY_LIBRARIES',
    'exec bash --norc -c "$script" belay "${args[@]}"',
  ].join('\n');
}

/** One `ln` for each folder. A link has its target's name, and whatever is in its place already stays. */
function makeLinks(links: Record<string, string>): string[] {
  const word = (path: string): string => `'${path.replaceAll("'", String.raw`'\''`)}'`;
  const byFolder = new Map<string, string[]>();
  for (const [link, target] of Object.entries(links))
    byFolder.set(dirname(link), [...(byFolder.get(dirname(link)) ?? []), word(target)]);
  return [...byFolder].map(
    ([folder, targets]) =>
      `{ mkdir -p ${word(folder)} && ln -s ${targets.join(' ')} ${word(`${folder}/`)}; } 2>/dev/null`,
  );
}

function narrowNoProxy(hosts: string[]): string {
  const wholeLoopback = hosts.includes('127.0.0.1') || hosts.includes('localhost');
  const direct = wholeLoopback ? '127.0.0.1:4096' : 'localhost,127.0.0.1,::1';
  return `export NO_PROXY=${direct} no_proxy=${direct}`;
}

/**
 * The sandbox has a loopback of its own. This puts one allowed port of the host's on it, through the proxy, so that a
 * local model server works for clients that ignore proxy variables, and servers that tests start stay private.
 */
function forward(port: number, host: string): string {
  const hexPort = port.toString(16).toUpperCase().padStart(4, '0');
  return [
    'proxy=${HTTP_PROXY#http://}',
    `socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr "PROXY:127.0.0.1:${host},proxyport=\${proxy##*:},proxyauth=\${proxy%@*}" </dev/null >/dev/null 2>&1 &`,
    `until grep -q ":${hexPort} 00000000:0000 0A" /proc/net/tcp || ! kill -0 $! 2>/dev/null; do sleep 0.01; done`,
  ].join('\n');
}
