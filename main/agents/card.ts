import { parse } from 'yaml';
import { z } from 'zod';
import { packText } from '../settings/packs.ts';

const frontMatterSchema = z.object({ name: z.string(), description: z.string(), temperature: z.number() });

/** A role's standing instructions. */
export type Card = z.infer<typeof frontMatterSchema> & { body: string };

export function loadCard(role: string): Card {
  const [, frontMatter = '', body = ''] =
    /^---\r?\n(.*?)\r?\n---\r?\n(.*)$/s.exec(packText('roles', `${role}.md`)) ?? [];
  return { ...frontMatterSchema.parse(parse(frontMatter)), body: body.trim() };
}
