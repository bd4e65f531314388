import { parse } from 'jsonc-parser';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, namesIn } from '#main/system/files/folders.ts';

/** The repository's files that make OpenCode run code as it starts. No flag or setting of OpenCode's turns these off. */
export function repositoryPlugins(repo: string): string[] {
  const folders = ['.opencode/plugin', '.opencode/plugins'];
  const scripts = folders.flatMap((folder) => namesIn(join(repo, folder)).map((name) => `${folder}/${name}`));
  const settings = ['', '.opencode/'].flatMap((folder) =>
    ['opencode.json', 'opencode.jsonc', 'config.json'].map((name) => folder + name),
  );
  const namesPlugins = (path: string): boolean => {
    const config = parse(readFileSync(path, 'utf8')) as { plugin?: unknown[]; plugins?: unknown[] } | undefined;
    return !!(config?.plugin?.length || config?.plugins?.length);
  };
  return [...scripts, ...settings.filter((name) => isFile(join(repo, name)) && namesPlugins(join(repo, name)))];
}
