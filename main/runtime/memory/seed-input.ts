import { realpathSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { isFile } from '#main/system/files/folders.ts';
import { withoutBom } from '#main/system/files/user-text.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import type { Seed } from '#shared/schemas/handoff.ts';
import { pathInRepository } from './folder.ts';
import { parseSeed } from './seeds.ts';

/** The file that a path of the repository names, in one spelling. Null if it names none. */
export type Locate = (path: string) => string | null;

export function inCheckout(repo: string): Locate {
  return (path) => {
    try {
      const real = realpathSync(join(repo, path));
      return isFile(real) ? pathInRepository(repo, real) : null;
    } catch {
      return null;
    }
  };
}

export function amongPaths(paths: string[]): Locate {
  const known = new Set(paths);
  return (path) => (known.has(posix.normalize(path)) ? posix.normalize(path) : null);
}

function evidenceProblems({ evidence }: Seed, locate: Locate): string[] {
  const first = new Map<string, number>();
  return evidence.flatMap((path, index) => {
    const place = `/evidence/${index} ${JSON.stringify(path)}`;
    const file = isAbsolute(path) || path.split('/').includes('..') ? null : locate(path);
    if (file === null || file.startsWith('.git/'))
      return `${place} is not a file in the repository. Give an existing file’s path from the repository’s top folder.`;
    if (first.has(file)) return `${place} is the same file as /evidence/${first.get(file)}. Remove one.`;
    first.set(file, index);
    return [];
  });
}

/** A seed's JSON, judged by its schema and then by its evidence. */
export function readSeed(text: string, locate: Locate): Seed {
  if (Buffer.byteLength(text) > limits.seedBytes)
    throw new BelayError('bad_seed', `A seed holds ${limits.seedBytes / 1024} KB at most. Shorten it.`);
  let json: unknown;
  try {
    json = JSON.parse(withoutBom(text));
  } catch (error) {
    throw new BelayError('bad_seed', `This is not valid JSON (${messageOf(error)}). A seed is one JSON object.`);
  }
  const seed = parseSeed(json);
  const problems = evidenceProblems(seed, locate);
  if (problems.length > 0) throw new BelayError('bad_seed', problems.slice(0, 10).join('\n'));
  return seed;
}
