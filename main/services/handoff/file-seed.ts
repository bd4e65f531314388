import { fileSeed } from '#main/runtime/memory/inbox.ts';
import { inCheckout, readSeed } from '#main/runtime/memory/seed-input.ts';
import { isFile } from '#main/system/files/folders.ts';
import { readUserText } from '#main/system/files/user-text.ts';
import { projectSpellings } from '#main/system/secrets/granted.ts';
import { redactData } from '#main/system/secrets/redact.ts';
import type { FiledSeed } from '#shared/api/memory.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';

/** Files a seed that a person wrote. Each line of a refusal names the file. */
export function fileSeedFrom(repo: string, path: string): FiledSeed {
  if (!isFile(path)) throw new BelayError('bad_seed', `${path} is not a file. Give the path of a seed’s JSON file.`);
  const text = readUserText(path, limits.seedBytes, 'bad_seed');
  try {
    return fileSeed(repo, redactData(readSeed(text, inCheckout(repo)), projectSpellings(repo)), {
      source: 'person',
      from: null,
    });
  } catch (error) {
    if (!(error instanceof BelayError && error.code === 'bad_seed')) throw error;
    throw new BelayError(
      'bad_seed',
      error.message.replace(/^/gm, () => `${path}: `),
    );
  }
}
