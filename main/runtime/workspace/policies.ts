import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { isInPlainSight } from '#main/system/platform/folders.ts';
import { asVariables, lfsSettings, submoduleSettings } from '#main/system/sandbox/git-settings.ts';
import { systemFolders } from '#main/system/sandbox/mounts.ts';
import type { Registries } from '#main/system/sandbox/registries.ts';
import type { Policy } from '#main/system/sandbox/sandbox.ts';
import { gitAndSystem, systemBash } from '#main/system/sandbox/system-programs.ts';
import type { Toolchain } from '#main/system/sandbox/toolchain.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { Grants } from '#shared/schemas/settings.ts';
import type { GitFeatures } from './external-files.ts';
import { gitDefaultsFile } from './git-defaults.ts';
import { workspacesFolder, type WorkspaceFolders } from './layout.ts';
import { neighbourLinks } from './neighbours.ts';
import { gitPartsForSetup } from './setup-git.ts';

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

export const certificateVariables = [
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
  const own = [belayHome(), homedir()].filter((path) => isInPlainSight(path));
  // Any readable folder above the workspaces would show them all, and be mounted read-only over the work tree.
  // It would show the checkout too, whose code the tests must never run in place of the workspace's.
  return [...secrets, ...own, repo, workspacesFolder(repo)];
}

/** Belay's own git commands on the work tree. They can add objects, but cannot touch refs, settings or hooks. */
export function gitPolicy(folders: WorkspaceFolders, gitLfs: string | null): Policy {
  const { tree, gitDir, lfs, index, repo } = folders;
  const programs = gitAndSystem(repo);
  return {
    cwd: tree,
    // Not the whole git directory: the helper would mount that read-only over `objects`.
    read: [
      ...systemFolders,
      ...programs.read,
      ...['HEAD', 'config', 'info', 'refs'].map((name) => join(gitDir, name)),
      ...(gitLfs ? [gitLfs] : []),
    ],
    write: [tree, index, join(gitDir, 'objects'), lfs],
    readOnly: [join(tree, '.git')],
    hidden: privateInSystem(repo),
    hosts: [],
    // The floor of free disk is there so that this can still save the work.
    limits: { freeDiskBytes: 0, priority: 'normal' },
    env: {
      PATH: programs.path.join(delimiter),
      LC_ALL: 'C',
      TMPDIR: index,
      GIT_DIR: gitDir,
      GIT_WORK_TREE: tree,
      GIT_INDEX_FILE: join(index, 'index'),
      GIT_CONFIG_NOSYSTEM: '1',
      ...asVariables(lfsSettings(gitLfs, lfs)),
    },
  };
}

export interface PolicyInputs {
  folders: WorkspaceFolders;
  toolchain: Toolchain;
  registries: Registries;
  grants: Grants;
  memoryBytes: number;
  gitFeatures: GitFeatures;
  workTree: { readonly submodules: readonly string[] };
}

/** The git directory is read-only, so `git status` needs another place for large files, and submodules no updating. */
function gitVariables({ gitFeatures }: PolicyInputs, scratch: string): Record<string, string> {
  return asVariables([
    ...lfsSettings(gitFeatures.gitLfs, join(scratch, 'lfs')),
    ...submoduleSettings(gitFeatures.submoduleNames ?? []),
  ]);
}

/** Tests and checks: the user's `hosts`, and no other network. */
export function commandPolicy(inputs: PolicyInputs): Policy {
  const { folders, toolchain, registries, grants, workTree } = inputs;
  const { tree, gitDir, bin, home, scratch, store, repo } = folders;
  const certificates = inherit(certificateVariables);
  const granted = [...grants.read, ...Object.values(certificates)].filter(existsSync);
  // PostgreSQL refuses to run as root.
  const asNobody = process.platform === 'linux' && process.getuid?.() === 0 && !!toolchain.programs.initdb;
  return {
    cwd: tree,
    read: [...systemFolders, ...toolchain.read, ...granted, ...granted.map((path) => realpathSync(path)), gitDir, bin],
    write: [tree, home, scratch, store],
    readOnly: ['.git', ...workTree.submodules].map((path) => join(tree, path)),
    hidden: privateInSystem(repo),
    hosts: grants.hosts,
    links: neighbourLinks(folders, grants.read.filter(existsSync)),
    asNobody,
    devices: grants.devices,
    limits: { memoryBytes: inputs.memoryBytes },
    env: {
      LANG: 'C.UTF-8',
      ...inherit(['LANG', 'LC_ALL', 'TZ', 'USER', 'LOGNAME']),
      ...(asNobody && { USER: 'nobody', LOGNAME: 'nobody' }),
      ...certificates,
      ...registries.env,
      ...toolchain.env,
      ...gitVariables(inputs, scratch),
      GIT_CONFIG_SYSTEM: gitDefaultsFile(folders),
      PATH: [bin, ...toolchain.path].join(delimiter),
      HOME: home,
      ...temporaryFolder(scratch),
      SHELL: systemBash(),
      CI: 'true',
      NO_COLOR: '1',
      PNPM_HOME: store,
      npm_config_update_notifier: 'false',
      COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
      // No hook of the project's ever runs here, so there is no point in installing them.
      HUSKY: '0',
      LEFTHOOK: '0',
      ...inherit(grants.env),
    },
  };
}

function temporaryFolder(folder: string): Record<string, string> {
  return { TMPDIR: folder, TMP: folder, TEMP: folder };
}

function withRegistries(inputs: PolicyInputs): Policy {
  const policy = commandPolicy(inputs);
  return { ...policy, hosts: [...policy.hosts, ...inputs.registries.hosts] };
}

export function setupPolicy(inputs: PolicyInputs): Policy {
  const { folders } = inputs;
  const policy = withRegistries(inputs);
  return {
    ...policy,
    read: policy.read.flatMap((path) => (path === folders.gitDir ? gitPartsForSetup(folders) : path)),
  };
}

/** The agent has a home and scratch of its own, so it cannot plant settings for the commands that judge it. */
export function agentPolicy(inputs: PolicyInputs, needs: AgentNeeds): Policy {
  const { tree, home, agentHome, agentScratch, store, brief } = inputs.folders;
  const policy = withRegistries(inputs);
  return {
    ...policy,
    read: [...policy.read, home, brief, ...needs.read],
    write: [tree, agentHome, agentScratch, store, ...needs.write],
    hidden: [...policy.hidden, ...needs.hidden.map((path) => join(tree, path)).filter(existsSync)],
    hosts: [...policy.hosts, ...needs.hosts],
    env: {
      ...policy.env,
      ...gitVariables(inputs, agentScratch),
      HOME: agentHome,
      // So that the agent can run the test command as it stands.
      BELAY_REPORT: join(agentScratch, 'report'),
      ...temporaryFolder(agentScratch),
      ...needs.env,
    },
  };
}
