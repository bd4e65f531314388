import { z } from 'zod';
import { join } from 'node:path';
import { readToml } from '#main/system/settings/toml-file.ts';
import { blocklistPath } from '#main/system/protocol/pages.ts';

export interface Subject {
  /** The packs folder. */
  packs: string;
  docsGlossary: string;
  /** The names of each mode's built-in checks. */
  checks: Record<string, string[]>;
  /** A folder that the packs were deployed to. Without one, they are deployed to a temporary folder. */
  deployed?: string;
}

/** Yields one sentence for each way in which the subject falls short. */
export type Criterion = (subject: Subject) => Iterable<string>;

export const bannedNames = ['conductor', 'autobuild'];

const words = z.array(z.string().trim().min(1));
const blocklistSchema = z.strictObject({ blocked_strings: words, banned_names: words });

export function readBlocklist(packs: string): z.infer<typeof blocklistSchema> {
  return readToml(join(packs, blocklistPath), blocklistSchema, 'bad_pack');
}

export function missingFrom(list: readonly string[], wanted: readonly string[]): string[] {
  return wanted.filter((item) => !list.includes(item));
}

export function repeated(list: readonly string[]): string[] {
  return list.filter((item, index) => list.indexOf(item) !== index);
}
