import { readStoredKey, storedKeyProviders } from '#main/system/store/keys.ts';
import { storedKeyVariable } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';

/** A key that was read from a file often brings that file's line ending along. */
export function exportedKey(variable: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  const key = variable && env[variable]?.trim();
  if (key && /[^ -~]/.test(key))
    throw new BelayError(
      'missing_model',
      `$${variable} holds a line break or a character that no key has. Export the key alone.`,
    );
  return key || undefined;
}

export function pastedKey(provider: string, env: NodeJS.ProcessEnv): string | undefined {
  return exportedKey(storedKeyVariable(provider), env) ?? readStoredKey(provider);
}

/** For the message that there is no key. */
export function lockedKeyHint(provider: string): string {
  return storedKeyProviders().includes(provider)
    ? ' The key that you pasted is in a secret store that is locked or out of reach from here.'
    : '';
}
