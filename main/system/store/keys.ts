import type * as keyring from '@napi-rs/keyring';
import { writeFileSync as writeAtomically } from 'atomically';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { z } from 'zod';
import { makePrivateFolder } from '../files/folders.ts';
import { readJson } from '../files/json.ts';
import { belayHome } from './home.ts';

// Pasted keys are in the system's secret store, where the window, the command line and runners all find them. A file
// lists their providers, so that nobody is asked to unlock a store that holds nothing of Belay's.

const listPath = (): string => join(belayHome(), 'pasted-keys.json');

// Loaded late, since it is native code that most commands never need.
const load = (): typeof keyring => createRequire(import.meta.url)('@napi-rs/keyring') as typeof keyring;

/** Linux's other store, the kernel's, forgets a key at the next restart. */
const entryOf = (provider: string): ConstructorParameters<typeof keyring.Entry> => [
  'Belay',
  `${provider} in ${belayHome()}`,
  { linux: { store: 'secret-service' } },
];

export function storedKeyProviders(): string[] {
  return readJson(listPath(), z.array(z.string())) ?? [];
}

function setListed(provider: string, listed: boolean): void {
  const others = storedKeyProviders().filter((it) => it !== provider);
  makePrivateFolder(belayHome());
  writeAtomically(listPath(), JSON.stringify(listed ? [...others, provider] : others));
}

/** Undefined too when the store is locked or out of reach. */
export function readStoredKey(provider: string): string | undefined {
  if (!storedKeyProviders().includes(provider)) return undefined;
  try {
    return new (load().Entry)(...entryOf(provider)).getPassword() ?? undefined;
  } catch {
    return undefined;
  }
}

/** False if this computer has no secret store that takes it. */
export async function storeKey(provider: string, key: string): Promise<boolean> {
  try {
    await new (load().AsyncEntry)(...entryOf(provider)).setPassword(key);
  } catch {
    return false;
  }
  setListed(provider, true);
  return true;
}

export function forgetKey(provider: string): void {
  if (!storedKeyProviders().includes(provider)) return;
  setListed(provider, false);
  try {
    new (load().Entry)(...entryOf(provider)).deleteCredential();
  } catch {
    // The store is locked. The key stays in it, and is never read again.
  }
}
