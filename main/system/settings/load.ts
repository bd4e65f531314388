import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { BelayError } from '#shared/errors.ts';
import { withChanges, type ProjectEntry, type SettingChanges } from '#shared/schemas/project-settings.ts';
import {
  projectFileSchema,
  projectGrantsSchema,
  resolveSettings,
  userConfigSchema,
  type Grants,
  type Settings,
  type UserConfig,
} from '#shared/schemas/settings.ts';
import type { SlurmSettings } from '#shared/schemas/slurm.ts';
import { followLinks } from '../files/folders.ts';
import { isInside } from '../platform/folders.ts';
import { memoryLimit } from '../platform/memory.ts';
import { belayHome } from '../store/home.ts';
import { forAnyFolder, patternFromTop, researchFromTop, settingsFromTop } from './subfolder.ts';
import { readToml, readTomlText, tomlFile, type TomlText } from './toml-file.ts';

export interface ProjectSettings {
  user: UserConfig;
  settings: Settings;
  grants: Grants;
  /** What they were made from, each overriding those before it. */
  layers: { shared: ProjectEntry; above: ProjectEntry; own: ProjectEntry };
  research: Record<string, ResearchSpec>;
  /** What each sandbox may use on this machine. */
  memoryBytes: number;
  /** Absent unless some jobs go to a cluster. */
  slurm?: SlurmSettings;
  /** Where the user has no Node, commands get the one that Belay runs on. */
  ownNode?: boolean;
}

export function userConfigPath(): string {
  return join(belayHome(), 'config.toml');
}

export function loadUserConfig(): UserConfig {
  const user = readToml(userConfigPath(), userConfigSchema, 'bad_settings');
  requireForgeTokensKeptOut(user);
  return user;
}

function requireForgeTokensKeptOut({ forges = {}, projects = {}, agents = {} }: UserConfig): void {
  const granted = [...Object.values(projects), ...Object.values(agents)].flatMap(({ env = [] }) => env);
  for (const [host, { token_env }] of Object.entries(forges))
    if (token_env && granted.includes(token_env))
      throw new BelayError(
        'bad_settings',
        `${userConfigPath()}: forges."${host}".token_env: ${token_env} is also granted to a sandbox with \`env\`, and a forge's token must stay outside. Give the sandbox a token of its own, in another variable.`,
      );
}

export function expandPath(path: string, base: string): string {
  return resolve(base, path.replace(/^~(?=$|[\\/])/, homedir()));
}

/** The key under `[projects]` that names this repository, however the user spelled its path. */
export function projectKey(user: UserConfig, repo: string): string | undefined {
  return Object.keys(user.projects ?? {}).find((key) => {
    const path = expandPath(key, belayHome());
    return existsSync(path) && realpathSync(path) === repo;
  });
}

/** `folder` is where in the repository the project lies. `changes` are taken as if they had been saved. */
export function loadSettings(repo: string, folder = '', changes?: SettingChanges): ProjectSettings {
  return settingsFrom(repo, tomlFile(join(repo, folder, 'belay.toml'), 'bad_settings'), folder, changes);
}

/** The folders of the repository that have an entry of their own under `[projects]`. */
export function foldersWithSettings(repo: string): string[] {
  return Object.keys(loadUserConfig().projects ?? {})
    .map((key) => followLinks(expandPath(key, belayHome())))
    .filter((path) => path !== repo && isInside(repo, path))
    .map((path) => relative(repo, path).replaceAll(sep, '/'));
}

/** The user's own settings, over this version of the project's belay.toml. What the repository is granted, a folder is too. */
export function settingsFrom(
  repo: string,
  projectFile: TomlText,
  folder = '',
  changes: SettingChanges = {},
): ProjectSettings {
  const user = loadUserConfig();
  const place = join(repo, folder);
  const own = withChanges(user.projects?.[projectKey(user, place) ?? place] ?? {}, changes);
  const above = (folder ? user.projects?.[projectKey(user, repo) ?? repo] : undefined) ?? {};
  const userOnly = [
    ...Object.keys(userConfigSchema.shape),
    ...Object.keys(projectGrantsSchema.shape),
    'knowledge',
    'slurm',
  ];
  const remedy = `A repository cannot set that. Move it to ${userConfigPath()}.`;
  const hints = Object.fromEntries(userOnly.map((key) => [key, remedy]));
  const shared = readTomlText(projectFile, projectFileSchema, 'bad_settings', hints);
  const both = (key: 'hosts' | 'env' | 'devices'): string[] => [
    ...new Set([...(above[key] ?? []), ...(own[key] ?? [])]),
  ];
  const escalate = [user.escalate ?? []]
    .flat()
    .map((it) => (typeof it === 'string' ? it : `${it.agent}${it.model ? ` (${it.model})` : ''}`));
  const { jobs = ['measure' as const], args = [] } = own.slurm ?? above.slurm ?? { jobs: [] };
  return {
    user,
    ...(jobs.length > 0 && { slurm: { jobs, args } }),
    settings: settingsFromTop(folder, {
      ...resolveSettings(shared, forAnyFolder(above), own),
      ...((own.setup ?? own.test ?? own.checks) !== undefined && { own_commands: true }),
      ...(escalate.length > 0 && { escalate }),
    }),
    layers: { shared, above: { ...forAnyFolder(above), hosts: above.hosts, read: above.read }, own },
    research: researchFromTop(folder, { ...shared.research, ...own.research }),
    memoryBytes: memoryLimit(shared.limits?.memory_gb, own.limits?.memory_gb ?? above.limits?.memory_gb),
    grants: {
      read: [
        ...(above.read ?? []).map((path) => expandPath(path, repo)),
        ...(own.read ?? []).map((path) => expandPath(path, place)),
      ],
      copy: [...(above.copy ?? []), ...(own.copy ?? []).map((pattern) => patternFromTop(folder, pattern))],
      hosts: both('hosts'),
      env: both('env'),
      devices: both('devices'),
    },
  };
}
