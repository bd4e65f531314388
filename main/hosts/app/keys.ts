import { writeFileSync as writeAtomically } from 'atomically';
import { app, safeStorage } from 'electron';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from '#main/system/files/json.ts';
import { storedKeyVariable } from '#shared/agents/providers.ts';

const path = (): string => join(app.getPath('userData'), 'keys.json');
const encrypted = (): Record<string, string> => readJson(path(), z.record(z.string(), z.string())) ?? {};
const sessionKeys = new Map<string, string>();

/** Without a keyring, Electron on Linux encrypts with a password that everyone knows. */
function hasSecretStore(): boolean {
  return (
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text')
  );
}

export function saveKey(provider: string, key: string): 'stored' | 'session' {
  sessionKeys.set(provider, key);
  if (!hasSecretStore()) return 'session';
  writeAtomically(
    path(),
    JSON.stringify({ ...encrypted(), [provider]: safeStorage.encryptString(key).toString('base64') }),
    { mode: 0o600 },
  );
  return 'stored';
}

export function storedKeys(): Record<string, string> {
  for (const [provider, secret] of Object.entries(encrypted())) {
    try {
      if (!sessionKeys.has(provider))
        sessionKeys.set(provider, safeStorage.decryptString(Buffer.from(secret, 'base64')));
    } catch {
      // The keyring is locked or has been reset. The set-up screen then asks for the key again.
    }
  }
  return Object.fromEntries([...sessionKeys].map(([provider, key]) => [storedKeyVariable(provider), key]));
}
