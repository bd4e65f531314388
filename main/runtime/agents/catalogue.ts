import { execa } from 'execa';
import { z } from 'zod';
import { BelayError } from '#shared/errors.ts';
import { loginEnv } from './login.ts';
import { openCodeBinary } from './opencode.ts';
import { loginHome } from './providers.ts';

/** From the list built into OpenCode, so nothing is asked of the provider. */
export async function hostedModels(provider: string): Promise<string[]> {
  // OpenCode lists a provider only once it has a key for it, and its own free models only while it has none.
  const auth = provider === 'opencode' ? {} : { [provider]: { type: 'api', key: 'none' } };
  const env = { ...loginEnv(), OPENCODE_AUTH_CONTENT: JSON.stringify(auth), npm_config_offline: 'true' };
  const { stdout } = await execa(openCodeBinary(), ['models', provider, '--pure'], {
    env,
    cwd: loginHome(),
    stdin: 'ignore',
    reject: false,
    timeout: 60_000,
  });
  return stdout
    .split('\n')
    .flatMap((line) => (line.startsWith(`${provider}/`) ? line.slice(provider.length + 1).trim() : []));
}

const listSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

export async function servedModels(baseUrl: string): Promise<string[]> {
  const url = `${baseUrl.replace(/\/$/, '')}/models`;
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
    return listSchema.parse(await response.json()).data.map(({ id }) => id);
  } catch {
    throw new BelayError(
      'missing_model',
      `${url} did not answer with a list of models. Start the server, and check the address: it usually ends in /v1.`,
    );
  }
}
