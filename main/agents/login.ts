import { execa } from 'execa';
import { join } from 'node:path';
import { makePrivateFolder } from '../store/paths.ts';
import { openCodeBinary, quietOpenCode } from './opencode.ts';
import { loginHome, readLogins } from './providers.ts';

/** Makes OpenCode keep its logins, and everything else, in Belay's agent home. */
export function loginEnv(): Record<string, string> {
  const home = makePrivateFolder(loginHome());
  const folders = {
    XDG_DATA_HOME: home,
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_STATE_HOME: join(home, 'state'),
    XDG_CACHE_HOME: join(home, 'cache'),
  };
  return { ...quietOpenCode, ...folders, OPENCODE_DISABLE_PROJECT_CONFIG: '1' };
}

/** Runs OpenCode's own sign-in dialogue, and returns the providers that are signed in afterwards. */
export async function loginInTerminal(): Promise<string[]> {
  // On stderr, so that --json still prints one document.
  await execa(openCodeBinary(), ['auth', 'login'], {
    env: loginEnv(),
    cwd: loginHome(),
    stdio: ['inherit', 2, 'inherit'],
    reject: false,
  });
  return Object.keys(readLogins());
}
