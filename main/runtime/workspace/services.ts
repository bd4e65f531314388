import type { RunResult } from '#main/system/sandbox/run.ts';
import { limits } from '#shared/limits.ts';
import type { Services } from '#shared/schemas/settings.ts';

// A service runs in the sandbox of the command that needs it. So it has that sandbox's loopback, and ends with it.

// Well inside the time that an agent has to answer its first call.
const agentWaitSeconds = 30;
const failureCode = 121;
const failureLine = /^belay: (the service \S+ .*)\n?(?![^])/m;

/** Takes a name, a command and a test of readiness. It runs in a subshell, so that a script's `wait` sees no service. */
const startFunction = (seconds: number, mayBeTaken: boolean, platform: NodeJS.Platform): string => `
belay_service() (
  own=$(mktemp -d ${platform === 'linux' ? '/tmp' : '"$TMPDIR"'}/service-XXXXXX) && mkdir "$own/data" && : >"$own/log" || exit
  export TMPDIR=$own/data TMP=$own/data TEMP=$own/data PGDATA=$own/data/postgres
  fail() { { tail -n 30 "$own/log"; tail -n 5 "$own/asked" 2>/dev/null; printf '\\nbelay: the service %s %s\\n' "$1" "$2"; } >&2; exit 1; }
  ${mayBeTaken ? `bash -c "$3" >/dev/null 2>&1 && fail "$1" 'answered before it was started, so another server has its port'` : ''}
  # Redis would save its data among the project's files, and load it again at the next start.
  redis='for server in redis-server valkey-server; do eval "$server() { command $server \\"\\$@\\" --dir \\"\\$TMPDIR\\"; }"; done'
  [[ $2 != *--dir* ]] || redis=:
  { bash -c "$redis"$'\\n'"$2"; echo $? >"$own/ended"; } >"$own/log" 2>&1 &
  { until bash -c "$3" >"$own/asking" 2>&1; do mv "$own/asking" "$own/asked"; sleep 0.05; done; : >"$own/ready"; } >/dev/null 2>&1 &
  SECONDS=0
  until [ -e "$own/ready" ]; do
    # A command that succeeds has left a daemon.
    if [ -s "$own/ended" ] && read -r code <"$own/ended" && [ "$code" != 0 ]; then kill $!; fail "$1" "exited with code $code before it was ready"; fi
    if [ $SECONDS -ge ${seconds} ]; then kill $!; fail "$1" 'was not ready after ${seconds} s'; fi
    sleep 0.02
  done
)`;

export interface ServiceOptions {
  /** Those of the sandbox's policy. */
  hosts: readonly string[];
  seconds?: number;
  platform?: NodeJS.Platform;
}

/** A bash command that starts each service once the one before it is ready, and fails if one never is. */
export function startServices(
  services: Services = {},
  { hosts, seconds = limits.serviceStartSeconds, platform = process.platform }: ServiceOptions,
): string {
  const starts = Object.entries(services).map(
    ([name, { command, ready }]) => `belay_service ${[name, command, ready].map(asWord).join(' ')} </dev/null`,
  );
  if (starts.length === 0) return ':';
  // A server of the user's own must never be taken for the fresh one.
  const mayBeTaken = platform !== 'linux' || hosts.some((host) => /^(127\.0\.0\.1|localhost):/.test(host));
  // Debian's PostgreSQL keeps its socket there. The folder is in the sandbox's own memory.
  const sockets = platform === 'linux' ? 'mkdir -p /run/postgresql /var/run/postgresql 2>/dev/null' : '';
  return `{ ${startFunction(seconds, mayBeTaken, platform)}\n${sockets}\n${starts.join(' && ')}; }`;
}

// shell-quote escapes a `!` inside double quotes, where a script would keep the backslash.
const asWord = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

export function withServices(services: Services | undefined, script: string, options: ServiceOptions): string {
  return services ? `${startServices(services, options)} || exit ${failureCode}\n${script}` : script;
}

/** What went wrong, if a script from `withServices` never reached its own command. */
export function serviceFailure({ exitCode, tail }: RunResult): string | undefined {
  return exitCode === failureCode ? failureLine.exec(tail)?.[1] : undefined;
}

/** Bash that moves to the project's folder. The sandbox does that, since an agent may have left a link in its place. */
export function enterFolder(folder: string): string {
  return folder ? `cd -- ${asWord(`./${folder}`)}` : ':';
}

/** The services for an agent. It starts even if they do not, since it may be the one to mend them. */
export function servicesForAgent(
  { services, folder }: { services?: Services; folder: string },
  hosts: readonly string[],
): string {
  return services
    ? `(${enterFolder(folder)} && ${startServices(services, { hosts, seconds: agentWaitSeconds })})\n`
    : '';
}
