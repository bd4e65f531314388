import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import {
  projectFileSchema,
  projectGrantsSchema,
  resolveSettings,
  userConfigSchema,
  type Grants,
  type Settings,
  type UserConfig,
} from '#shared/schemas/settings.ts';
import { memoryLimit } from '../platform/memory.ts';
import { belayHome } from '../store/home.ts';
import { readToml, readTomlText, tomlFile, type TomlText } from './toml-file.ts';

export interface ProjectSettings {
  user: UserConfig;
  settings: Settings;
  grants: Grants;
  research: Record<string, ResearchSpec>;
  /** What each sandbox may use on this machine. */
  memoryBytes: number;
  /** Where the user has no Node, commands get the one that Belay runs on. */
  ownNode?: boolean;
}

export function userConfigPath(): string {
  return join(belayHome(), 'config.toml');
}

export function loadUserConfig(): UserConfig {
  return readToml(userConfigPath(), userConfigSchema, 'bad_settings');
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

export function loadSettings(repo: string): ProjectSettings {
  return settingsFrom(repo, tomlFile(join(repo, 'belay.toml'), 'bad_settings'));
}

/** The user's own settings, over this version of the repository's belay.toml. */
export function settingsFrom(repo: string, projectFile: TomlText): ProjectSettings {
  const user = loadUserConfig();
  const own = user.projects?.[projectKey(user, repo) ?? repo] ?? {};
  const userOnly = [...Object.keys(userConfigSchema.shape), ...Object.keys(projectGrantsSchema.shape), 'knowledge'];
  const remedy = `A repository cannot set that. Move it to ${userConfigPath()}.`;
  const hints = Object.fromEntries(userOnly.map((key) => [key, remedy]));
  const shared = readTomlText(projectFile, projectFileSchema, 'bad_settings', hints);
  return {
    user,
    settings: resolveSettings(shared, own),
    research: { ...shared.research, ...own.research },
    memoryBytes: memoryLimit(shared.limits?.memory_gb, own.limits?.memory_gb),
    grants: {
      read: (own.read ?? []).map((path) => expandPath(path, repo)),
      copy: own.copy ?? [],
      hosts: own.hosts ?? [],
      env: own.env ?? [],
      devices: own.devices ?? [],
    },
  };
}
