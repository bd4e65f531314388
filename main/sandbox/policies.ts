import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Grants } from '#shared/settings.ts';
import { isInPlainSight } from '../platform/folders.ts';
import { isInside } from '../store/files.ts';
import { belayHome } from '../store/paths.ts';
import { workspacesFolder, type Workspace } from '../workspace/layout.ts';
import type { Registries } from './registries.ts';
import type { Policy } from './sandbox.ts';
import { systemFolders, type Toolchain } from './toolchain.ts';

/** What an agent needs beyond the project's own grants. */
export interface AgentNeeds {
  read: string[];
  write: string[];
  /** Paths in the work tree that would configure the agent. */
  hidden: string[];
  hosts: string[];
  env: Record<string, string>;
}

export const noNeeds: AgentNeeds = { read: [], write: [], hidden: [], hosts: [], env: {} };

const certificateVariables = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'PIP_CERT',
  'CARGO_HTTP_CAINFO',
  'GIT_SSL_CAINFO',
];

export function inherit(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

/** System folders are readable as a whole, so private folders that happen to lie in one are hidden again. */
function privateInSystem(repo: string): string[] {
  const secrets = ['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssh', '/etc/ssl/private'];
  const own = [repo, belayHome(), homedir()].filter((path) => isInPlainSight(path));
  // Any readable folder above the workspaces would show them all, and be mounted read-only over the work tree.
  return [...secrets, ...own, workspacesFolder(repo)];
}

/** Belay's own git commands on the work tree. They can add objects, but cannot touch refs, settings or hooks. */
export function gitPolicy(workspace: Workspace): Policy {
  const { tree, gitDir, index, repo } = workspace;
  const systemPath = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((path) => systemFolders.some((it) => isInside(it, path)));
  return {
    cwd: tree,
    // Not the whole git directory: the helper would mount that read-only over `objects`.
    read: [...systemFolders, ...['HEAD', 'config', 'info', 'refs'].map((name) => join(gitDir, name))],
    write: [tree, index, join(gitDir, 'objects')],
    readOnly: [join(tree, '.git')],
    hidden: privateInSystem(repo),
    hosts: [],
    env: {
      PATH: [...systemPath, '/usr/bin', '/bin'].join(delimiter),
      LC_ALL: 'C',
      TMPDIR: index,
      GIT_DIR: gitDir,
      GIT_WORK_TREE: tree,
      GIT_INDEX_FILE: join(index, 'index'),
      GIT_CONFIG_NOSYSTEM: '1',
    },
  };
}

export interface Surroundings {
  workspace: Workspace;
  toolchain: Toolchain;
  registries: Registries;
  grants: Grants;
}

/** Tests and checks: the user's `hosts`, and no other network. */
export function commandPolicy({ workspace, toolchain, registries, grants }: Surroundings): Policy {
  const { tree, gitDir, bin, home, scratch, store, repo } = workspace;
  const certificates = inherit(certificateVariables);
  const granted = [...grants.read, ...Object.values(certificates)].filter(existsSync);
  return {
    cwd: tree,
    read: [...systemFolders, ...toolchain.read, ...granted, ...granted.map((path) => realpathSync(path)), gitDir, bin],
    write: [tree, home, scratch, store],
    readOnly: [join(tree, '.git')],
    hidden: privateInSystem(repo),
    hosts: grants.hosts,
    devices: grants.devices,
    env: {
      LANG: 'C.UTF-8',
      ...inherit(['LANG', 'LC_ALL', 'TZ', 'USER', 'LOGNAME']),
      ...certificates,
      ...registries.env,
      PATH: [bin, ...toolchain.path].join(delimiter),
      HOME: home,
      TMPDIR: scratch,
      SHELL: '/bin/bash',
      CI: 'true',
      NO_COLOR: '1',
      PNPM_HOME: store,
      npm_config_update_notifier: 'false',
      COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
      // These install git hooks during setup, and the git directory is read-only.
      HUSKY: '0',
      LEFTHOOK: '0',
      ...inherit(grants.env),
    },
  };
}

export function setupPolicy(surroundings: Surroundings): Policy {
  const policy = commandPolicy(surroundings);
  return { ...policy, hosts: [...policy.hosts, ...surroundings.registries.hosts] };
}

/** The agent has a home and scratch of its own, so it cannot plant settings for the commands that judge it. */
export function agentPolicy(surroundings: Surroundings, needs: AgentNeeds): Policy {
  const { tree, home, agentHome, agentScratch, store, brief } = surroundings.workspace;
  const policy = setupPolicy(surroundings);
  return {
    ...policy,
    read: [...policy.read, home, brief, ...needs.read],
    write: [tree, agentHome, agentScratch, store, ...needs.write],
    hidden: [...policy.hidden, ...needs.hidden.map((path) => join(tree, path)).filter(existsSync)],
    hosts: [...policy.hosts, ...needs.hosts],
    env: { ...policy.env, HOME: agentHome, TMPDIR: agentScratch, ...needs.env },
  };
}
