import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { requireAdapter } from './adapters.ts';
import { openCodeBinary, quietOpenCode } from './opencode.ts';
import { loginHome, loginsPath, readLogins } from './providers.ts';
import { loginPath, loginRoot, storedLogin } from './vendor-profile.ts';
import type { Vendor } from './vendor.ts';

/** Makes OpenCode keep its logins, and everything else, in Belay's agent home. */
function loginEnv(): Record<string, string> {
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
export async function loginInTerminal(args: string[]): Promise<string[]> {
  // On stderr, so that --json still prints one document.
  await execa(openCodeBinary(), ['auth', 'login', ...args], {
    env: loginEnv(),
    cwd: loginHome(),
    stdio: ['inherit', 2, 'inherit'],
    reject: false,
  });
  return Object.keys(readLogins());
}

/** Runs the agent's own sign-in, in a home of Belay's own. */
export async function loginVendorInTerminal(vendor: Vendor, args: string[]): Promise<void> {
  const { name, home, login } = vendor;
  const program = requireAdapter(vendor);
  const root = loginRoot(vendor);
  const folder = makePrivateFolder(dirname(loginPath(vendor)));
  for (const [file, text] of Object.entries(login.files ?? {})) writeFileSync(join(folder, file), text);
  if (login.hint) process.stderr.write(`${login.hint}\n`);
  const { failed } = await execa(program, [...login.args, ...args], {
    env: home.env(root),
    cwd: root,
    stdio: ['inherit', 2, 'inherit'],
    reject: false,
  });
  if (!failed && isSignedIn(vendor)) return;
  const otherWay = login.tokenVariable
    ? ` Where it keeps logins in the system’s keychain, as on macOS, export ${login.tokenVariable} from \`${name} setup-token\` instead.`
    : '';
  throw new BelayError('missing_model', `The sign-in did not finish. Run \`belay login ${name}\` again.${otherWay}`);
}

export function isSignedIn(vendor: Vendor): boolean {
  return storedLogin(vendor) !== null;
}

/** Forgets Belay's login for an agent, or OpenCode's if none is given. */
export function logOut(vendor: Vendor | null): void {
  rmSync(vendor ? loginPath(vendor) : loginsPath(), { force: true });
}

const signInMs = 5 * 60_000;
let pendingSignIn: AbortController | undefined;

/** OpenCode's browser sign-in, driven through its own local server. A new attempt replaces an unfinished one. */
export async function loginInBrowser(
  provider: string,
  onUrl: (url: string) => void,
  closing: AbortSignal,
): Promise<void> {
  pendingSignIn?.abort();
  const attempt = (pendingSignIn = new AbortController());
  const signal = AbortSignal.any([attempt.signal, closing, AbortSignal.timeout(signInMs)]);
  const password = randomBytes(16).toString('hex');
  const env = { ...loginEnv(), OPENCODE_SERVER_PASSWORD: password };
  const server = execa(openCodeBinary(), ['serve', '--pure', '--hostname=127.0.0.1'], {
    env,
    cwd: loginHome(),
    cancelSignal: signal,
    reject: false,
  });
  try {
    const [banner] = (await once(server.stdout, 'data', { signal })) as [Buffer];
    const address = /http:\/\/[\d.:]+/.exec(banner.toString())?.[0];
    const post = async (step: string): Promise<unknown> => {
      const headers = { 'content-type': 'application/json', authorization: `Basic ${btoa(`opencode:${password}`)}` };
      const response = await fetch(`${address}/provider/${provider}/oauth/${step}`, {
        method: 'POST',
        headers,
        body: '{"method":0}',
        signal,
      });
      if (!response.ok) throw new Error(`OpenCode answered ${response.status}`);
      return response.json();
    };
    onUrl(z.object({ url: z.url() }).parse(await post('authorize')).url);
    await post('callback');
  } catch (error) {
    throw new BelayError(
      'missing_model',
      `The sign-in did not finish (${messageOf(error)}). Try again, or paste a key instead.`,
    );
  } finally {
    attempt.abort();
    await server;
  }
}
