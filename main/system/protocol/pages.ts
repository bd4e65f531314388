import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { z } from 'zod';
import { BelayError, messageOf } from '#shared/errors.ts';
import { modeSchema } from '#shared/ledger/rows.ts';
import { withoutBom } from '../files/user-text.ts';
import { readPage, type Page } from './markdown.ts';

// What a packs folder holds, and the shape of each kind of page in it.

export const modeNames = modeSchema.options;
export const coreName = 'director-core';
export const corePath = `${coreName}.md`;
export const commandPath = 'commands/auto-execute.md';
export const blocklistPath = 'blocklist.toml';
export const modePath = (mode: string): string => `modes/${mode}.md`;
export const rolePath = (role: string): string => `roles/${role}.md`;

const text = z.string().trim().min(1);
const named = z.object({ name: text, description: text });
const roleFront = named.extend({ temperature: z.number() });
const skills = z.array(text).min(1);
const modeFront = roleFront.extend({ pack: text, skills });
const commandFront = z.object({ description: text, agent: text, skills });
// Unknown keys are kept, so that two copies can be compared on every key.
const coreFront = named.extend({ surface: text, agents: z.array(text) }).loose();

export type RoleFront = z.infer<typeof roleFront>;

export const readRole = (packs: string, role: string): Page<RoleFront> => readPage(packs, rolePath(role), roleFront);

export const readMode = (packs: string, mode: string): Page<z.infer<typeof modeFront>> =>
  readPage(packs, modePath(mode), modeFront);

export const readCommand = (packs: string): Page<z.infer<typeof commandFront>> =>
  readPage(packs, commandPath, commandFront);

export const readCore = (folder: string, path = corePath): Page<z.infer<typeof coreFront>> =>
  readPage(folder, path, coreFront);

/** Every file but the blocklist, so that a new one cannot be overlooked. */
export function protocolFiles(packs: string): string[] {
  return globSync('**', { cwd: packs, ignore: [blocklistPath] }).toSorted();
}

export function roleNames(packs: string): string[] {
  return protocolFiles(packs).flatMap((path) => /^roles\/([^/]+)\.md$/.exec(path)?.[1] ?? []);
}

export const readPackFile = (packs: string, path: string): string => readFileSync(join(packs, path), 'utf8');

export function readPackJson<T>(packs: string, path: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(withoutBom(readPackFile(packs, path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new BelayError('bad_pack', `${path} cannot be used: ${cause.replace(/\s+/g, ' ')}`);
  }
}
