import { z } from 'zod';
import { projectPackSchema } from '#shared/schemas/pack.ts';
import { projectFileSchema, userConfigSchema } from '#shared/schemas/settings.ts';

const settingsFiles: Record<string, [title: string, schema: z.ZodType]> = {
  'belay.schema.json': ['Belay: a repository’s belay.toml', projectFileSchema],
  'config.schema.json': ['Belay: your own config.toml', userConfigSchema],
  'pack.schema.json': ['Belay: a gate pack, such as .belay/packs/autodev.toml', projectPackSchema],
};

/** The text of each file in `schemas/`. Draft 7 is the newest that editors' TOML plugins read. */
export function jsonSchemas(): Record<string, string> {
  const texts = Object.entries(settingsFiles).map(([name, [title, schema]]) => {
    const document = { title, ...z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }) };
    return [name, `${JSON.stringify(document, null, 2)}\n`] as const;
  });
  return Object.fromEntries(texts);
}
