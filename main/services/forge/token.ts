import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import which from 'which';
import { userConfigPath } from '#main/system/settings/load.ts';
import { BelayError } from '#shared/errors.ts';
import { parseUrl, type Site } from './sites.ts';

const programSeconds = 15;

interface Program {
  name: string;
  args: (host: string) => string[];
  /** The program gives out these variables' tokens for whichever host it is asked about. */
  anyHost: string[];
  /** The host that those tokens are for. */
  theirHost: () => string | undefined;
}

const programs: Partial<Record<Site['kind'], Program>> = {
  github: {
    name: 'gh',
    args: (host) => ['auth', 'token', '--hostname', host],
    anyHost: ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
    theirHost: () => process.env.GH_HOST,
  },
  gitlab: {
    name: 'glab',
    args: (host) => ['config', 'get', 'token', '--host', host],
    anyHost: ['GITLAB_TOKEN', 'GITLAB_ACCESS_TOKEN', 'OAUTH_TOKEN'],
    theirHost: () => process.env.GITLAB_HOST || process.env.GITLAB_URI || process.env.GL_HOST || 'gitlab.com',
  },
};

/** Null if the user has none, which is enough to read a public issue. It is kept in memory alone. */
export async function findToken(site: Site): Promise<string | null> {
  const token = (site.tokenEnv ? process.env[site.tokenEnv] : await askProgram(site))?.trim();
  if (token && !/^[!-~]+$/.test(token))
    throw new BelayError(
      'bad_settings',
      `The token for ${site.host} holds characters that no token has. ${tokenRemedy(site)}`,
    );
  return token || null;
}

async function askProgram({ kind, url }: Site): Promise<string | undefined> {
  const program = programs[kind];
  const path = program && (await which(program.name, { nothrow: true }));
  if (!program || !path) return undefined;
  const { host } = new URL(url);
  const named = program.theirHost() ?? '';
  const isTheirs = parseUrl(named.includes('://') ? named : `https://${named}`)?.host === host;
  const variables = Object.entries(process.env).filter(([name]) => isTheirs || !program.anyHost.includes(name));
  const quiet = { GH_NO_UPDATE_NOTIFIER: '1', GLAB_CHECK_UPDATE: 'false', GLAB_SEND_TELEMETRY: 'false' };
  // Away from the repository, which can hold settings for glab.
  const options = { cwd: homedir(), env: { ...Object.fromEntries(variables), ...quiet }, windowsHide: true };
  return promisify(execFile)(path, program.args(host), { ...options, timeout: programSeconds * 1000 }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}

export function tokenRemedy({ host, kind, url, tokenEnv }: Site): string {
  if (tokenEnv) return `Put a current token in the variable ${tokenEnv}.`;
  const setting = `a variable that holds a token as \`token_env\` under [forges."${host}"] in ${userConfigPath()}`;
  const name = programs[kind]?.name;
  return name ? `Run \`${name} auth login --hostname ${new URL(url).host}\`, or name ${setting}.` : `Name ${setting}.`;
}
