import { patch } from '@decimalturn/toml-patch';
import { writeFileSync as writeAtomically } from 'atomically';
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { userConfigSchema, type UserConfig } from '#shared/schemas/settings.ts';
import { isFile, makePrivateFolder } from '../files/folders.ts';
import { withoutBom } from '../files/user-text.ts';
import { belayHome } from '../store/home.ts';
import { loadUserConfig, projectKey, userConfigPath } from './load.ts';

type ProjectEntry = NonNullable<UserConfig['projects']>[string];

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
