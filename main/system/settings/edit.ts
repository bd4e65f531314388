import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { patch } from '@decimalturn/toml-patch';
import { writeFileSync as writeAtomically } from 'atomically';
import { parse, stringify } from 'smol-toml';
import { BelayError, messageOf } from '#shared/errors.ts';
import type { ProjectEntry } from '#shared/schemas/project-settings.ts';
import { userConfigSchema, type UserConfig } from '#shared/schemas/settings.ts';
import { followLinks, isFile, makePrivateFolder } from '../files/folders.ts';
import { withoutBom } from '../files/user-text.ts';
import { isInside } from '../platform/folders.ts';
import { belayHome } from '../store/home.ts';
import { expandPath, foldersWithSettings, loadUserConfig, projectKey, userConfigPath } from './load.ts';

const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

/** Changes `config.toml`, and keeps the user's comments and layout. A file with an error in it is not touched. */
export function editUserConfig(edit: (config: UserConfig) => UserConfig): void {
  const path = userConfigPath();
  const current = loadUserConfig();
  const wanted = userConfigSchema.parse(edit(current));
  const config = plain(wanted);
  const before = isFile(path) ? withoutBom(readFileSync(path, 'utf8')) : '';
  // The patcher would put a new top-level key between the first table and the comment that describes it.
  const newKeys = Object.entries(wanted).filter(([key, value]) => typeof value === 'string' && !(key in current));
  const top = newKeys.length > 0 ? `${stringify(Object.fromEntries(newKeys))}\n` : '';
  const text = (before.includes('\r\n') ? top.replaceAll('\n', '\r\n') : top) + before;
  const after = before.trim() === '' ? stringify(config) : patch(text, config, { inlineTableStart: 2 });
  if (!isDeepStrictEqual(plain(parse(after)), config))
    throw new Error(`Editing ${path} would have changed its meaning, so it was left as it is.`);
  makePrivateFolder(belayHome());
  writeAtomically(path, after, { mode: 0o600 });
}

export function editProject(repo: string, edit: (entry: ProjectEntry) => ProjectEntry): void {
  editUserConfig((config) => {
    const key = projectKey(config, repo) ?? repo;
    return { ...config, projects: { ...config.projects, [key]: edit(config.projects?.[key] ?? {}) } };
  });
}

/** The key under `[projects]` for a path at which there is no longer a repository. */
export function formerProjectKey(config: UserConfig, former: string): string | undefined {
  return Object.keys(config.projects ?? {}).find((key) => followLinks(expandPath(key, belayHome())) === former);
}

/** Moves a repository's grants and settings, and those of projects in its folders, to its new path. */
export function renameProject(former: string, repo: string): void {
  for (const folder of ['', ...foldersWithSettings(former)]) renameEntry(join(former, folder), join(repo, folder));
}

/** Any path in the entry that led into its old folder moves too. */
function renameEntry(former: string, repo: string): void {
  const current = loadUserConfig();
  const old = formerProjectKey(current, former);
  if (old === undefined) return;
  const key = projectKey(current, repo) ?? repo;
  const follow = (path: string): string => {
    const whole = expandPath(path, former);
    // A relative path that led outside the repository has to go on leading there.
    if (!isInside(former, whole)) return whole === expandPath(path, repo) ? path : whole;
    return whole === expandPath(path, repo) ? join(repo, relative(former, whole)) : path;
  };
  const { [old]: entry = {}, ...others } = current.projects ?? {};
  const moved = {
    ...entry,
    ...(entry.read && { read: entry.read.map(follow) }),
    ...(entry.knowledge && { knowledge: follow(entry.knowledge) }),
    ...others[key],
  };
  try {
    if (!others[key]) renameKey(current, old, key);
    editUserConfig((config) => ({ ...config, projects: { ...others, [key]: moved } }));
  } catch (error) {
    throw new BelayError(
      'bad_settings',
      `This repository has moved, and ${userConfigPath()} could not be changed to match. Rename [projects.${JSON.stringify(old)}] to [projects.${JSON.stringify(key)}] there.\n${messageOf(error)}`,
    );
  }
}

/** Renames the key where it stands, which keeps the comments in its tables. A spelling that it misses is left alone. */
function renameKey(config: UserConfig, old: string, key: string): void {
  const path = userConfigPath();
  const text = [JSON.stringify(old), `'${old}'`].reduce(
    (all, quoted) => all.replaceAll(`projects.${quoted}`, () => `projects.${JSON.stringify(key)}`),
    withoutBom(readFileSync(path, 'utf8')),
  );
  const wanted = Object.entries(config.projects ?? {}).map(([name, entry]) => [name === old ? key : name, entry]);
  if (isDeepStrictEqual(plain(userConfigSchema.parse(parse(text)).projects), plain(Object.fromEntries(wanted))))
    writeAtomically(path, text, { mode: 0o600 });
}
