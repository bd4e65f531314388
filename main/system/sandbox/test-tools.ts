import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { namesIn } from '../files/folders.ts';

// Servers and browsers that are installed where no PATH leads.

export const postgresTools = ['initdb', 'pg_ctl', 'postgres'];

/** Debian and Red Hat keep PostgreSQL's server in a folder for each version. The newest comes first. */
export function postgresFolders(): string[] {
  return [
    ...namesIn('/usr/lib/postgresql').map((version) => join('/usr/lib/postgresql', version, 'bin')),
    ...namesIn('/usr').flatMap((name) => (name.startsWith('pgsql-') ? join('/usr', name, 'bin') : [])),
  ].toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }));
}

/** The browsers that `playwright install` has fetched. The folder that holds them has profiles too, which stay hidden. */
export function playwrightBrowsers(
  env = process.env,
  platform = process.platform,
): { read: string[]; env: Record<string, string> } {
  const caches: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), 'Library', 'Caches'),
    win32: env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local'),
  };
  const usual = join(caches[platform] ?? (env.XDG_CACHE_HOME || join(homedir(), '.cache')), 'ms-playwright');
  const folder = env.PLAYWRIGHT_BROWSERS_PATH || usual;
  const names = isAbsolute(folder) ? namesIn(folder) : [];
  const browsers = names.filter((name) => /^(chromium|firefox|webkit|ffmpeg|winldd)[\w.-]*-\d+$/.test(name));
  const channels = ['/opt/google/chrome', '/opt/microsoft/msedge'].filter(existsSync);
  return {
    read: [...browsers.map((name) => join(folder, name)), ...channels],
    env: browsers.length > 0 ? { PLAYWRIGHT_BROWSERS_PATH: folder } : {},
  };
}
