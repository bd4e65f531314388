import { app, safeStorage } from 'electron';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from '#main/system/files/json.ts';
import { storedKeyProviders, storeKey } from '#main/system/store/keys.ts';
import { storedKeyVariable } from '#shared/agents/providers.ts';

/** The pasted keys that no secret store could take. */
const sessionKeys = new Map<string, string>();

export async function saveKey(provider: string, key: string): Promise<'stored' | 'session'> {
  // Chromium's switch for leaving the keyring alone.
  const stored = app.commandLine.getSwitchValue('password-store') !== 'basic' && (await storeKey(provider, key));
  if (stored) sessionKeys.delete(provider);
  else sessionKeys.set(provider, key);
  return stored ? 'stored' : 'session';
}

export function storedKeys(): Record<string, string> {
  return Object.fromEntries([...sessionKeys].map(([provider, key]) => [storedKeyVariable(provider), key]));
}

/** Electron 33 has only the synchronous call, and Electron 46 only the other. */
async function decrypt(secret: Buffer): Promise<string> {
  const storage: Partial<typeof safeStorage> = safeStorage;
  return storage.decryptStringAsync
    ? (await storage.decryptStringAsync(secret)).result
    : safeStorage.decryptString(secret);
}

/** Release 0.1.0 kept keys in a file that only the window could decrypt. It is deleted once all of them have moved. */
export async function moveEncryptedKeys(): Promise<void> {
  const path = join(app.getPath('userData'), 'keys.json');
  const encrypted = readJson(path, z.record(z.string(), z.string()));
  if (!encrypted) return;
  const left = (): [string, string][] =>
    Object.entries(encrypted).filter(([provider]) => !storedKeyProviders().includes(provider));
  for (const [provider, secret] of left()) {
    try {
      await saveKey(provider, await decrypt(Buffer.from(secret, 'base64')));
    } catch {
      // The keyring is locked or has been reset. The set-up screen then asks for the key again.
    }
  }
  if (left().length === 0) rmSync(path);
}
