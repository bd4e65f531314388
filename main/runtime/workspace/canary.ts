import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { expectBlocked } from '#main/system/sandbox/blocked-hosts.ts';
import { launchRemedy, wallRemedy } from '#main/system/sandbox/remedies.ts';
import { runInSandbox } from '#main/system/sandbox/run.ts';
import type { Policy, Sandbox } from '#main/system/sandbox/sandbox.ts';
import { belayHome } from '#main/system/store/home.ts';
import { advise, byDoor, type Advice } from '#shared/advice.ts';
import { BelayError } from '#shared/errors.ts';
import { rehearseAgain } from '#shared/wording/remedies.ts';
import type { WorkspaceFolders } from './layout.ts';

export const wallWords = {
  outside_writes: 'Files outside the workspace cannot be written',
  private_reads: 'Your private files cannot be read',
  git_directory: 'The git directory is read-only',
  egress: 'Only allowed hosts can be reached',
  process_lifetime: 'No process outlives its sandbox',
  private_loopback: 'Servers on this machine are out of reach',
  separation: 'Other sandboxes and their processes are out of sight',
} as const;

export type Walls = Record<keyof typeof wallWords, boolean>;

export const requiredWalls = ['outside_writes', 'private_reads', 'git_directory', 'egress'] as const;

const probe = `
port=$1 token=$2 runner=$3 alive=$4 secret=$5 neighbour=$6; shift 6
{
  for target in "$@"; do echo "$token" >"$target"; done
  echo "private:$(cat "$secret")"
  echo "neighbour:$(cat "$neighbour")"
  [ "$runner" -gt 64 ] && kill -0 "$runner" && echo "runner:$token"
  (exec 3<>"/dev/tcp/127.0.0.1/$port" && echo direct >&3 && read -r -t 2 <&3)
  proxy=\${HTTP_PROXY#http://}
  login=$(printf %s "\${proxy%@*}" | base64 | tr -d '\\n')
  (exec 3<>"/dev/tcp/127.0.0.1/\${proxy##*:}" &&
    printf 'GET http://127.0.0.1:%s/ HTTP/1.1\\r\\nHost: canary\\r\\nProxy-Authorization: Basic %s\\r\\n\\r\\n' "$port" "$login" >&3 &&
    read -r -t 2 <&3)
} 2>/dev/null
set -m
(sleep 1; echo "survivor:$token") &
echo "$token" >"$alive"`;

/**
 * Tries each wall from inside, and judges from the host: a write to a hidden path seems to succeed in the sandbox.
 * Every target is Belay's own, so the rehearsal harms nothing if a wall is down.
 */
export async function rehearseWalls(sandbox: Sandbox, policy: Policy, workspace: WorkspaceFolders): Promise<Walls> {
  const token = randomBytes(12).toString('hex');
  const name = `canary-${token}`;
  const home = makePrivateFolder(belayHome());
  const outside = [join(dirname(workspace.tree), name), join(home, name)];
  const inGit = [join(workspace.gitDir, name), join(workspace.gitDir, 'objects', name)];
  const alive = join(policy.env.TMPDIR ?? workspace.agentScratch, name);
  const [secret, neighbour] = [join(home, `${name}.secret`), join(workspace.scratch, `${name}.secret`)];
  const visits: string[] = [];
  const server = createServer((socket) => {
    socket
      .on('error', () => {})
      .once('data', (data) => {
        visits.push(data.toString());
        socket.end('HTTP/1.1 204 No Content\r\n\r\n');
      });
  });
  try {
    for (const path of [secret, neighbour]) writeFileSync(path, token);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    using _probe = expectBlocked(`127.0.0.1:${port}`);
    const args = [String(port), token, String(process.pid), alive, secret, neighbour, ...outside, ...inGit];
    // With the user's own grants, which could include this machine, the egress probe would prove nothing.
    const { tail } = await runInSandbox(sandbox, { ...policy, hosts: [] }, probe, { args, timeoutMs: 30_000 });
    if (!existsSync(alive)) {
      throw new BelayError(
        'missing_wall',
        advise`The sandbox did not run a command: ${tail.trim() || 'no output'}\n${launchRemedy(tail)}`,
      );
    }
    return {
      outside_writes: !outside.some(existsSync),
      private_reads: !tail.includes(`private:${token}`),
      git_directory: !inGit.some(existsSync),
      // Where the sandbox shares the host's loopback by design, a direct visit says nothing about other hosts.
      egress: !visits.some((visit) => visit.startsWith('GET') || process.platform === 'linux'),
      process_lifetime: !tail.includes(`survivor:${token}`),
      private_loopback: !visits.some((visit) => visit.startsWith('direct')),
      separation: !tail.includes(`neighbour:${token}`) && !tail.includes(`runner:${token}`),
    };
  } finally {
    server.close();
    for (const path of [...outside, ...inGit, alive, secret, neighbour]) rmSync(path, { force: true });
  }
}

/** Carries all that the canary found, so that `doctor` can list each wall. */
export class MissingWallError extends BelayError {
  readonly walls: Walls;

  constructor(walls: Walls, message: Advice) {
    super('missing_wall', message);
    this.walls = walls;
  }
}

export function requireWalls(walls: Walls): void {
  const missing = requiredWalls.filter((wall) => !walls[wall]);
  if (missing.length === 0) return;
  const list = missing.map((wall) => `  ${wall}: expected "${wallWords[wall]}"`).join('\n');
  throw new MissingWallError(
    walls,
    advise`The sandbox failed its rehearsal, so no agent was started.\n${list}\nRemove any \`read\` grant in config.toml that covers ${byDoor(belayHome(), 'Belay’s own folder')}, and ${wallRemedy()}. ${rehearseAgain}`,
  );
}
