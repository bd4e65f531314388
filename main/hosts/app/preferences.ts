import { writeFileSync as writeAtomically } from 'atomically';
import { app } from 'electron';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from '#main/system/files/json.ts';
import { themeSchema } from '#shared/api/desktop.ts';

const preferencesSchema = z.object({
  bounds: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }).optional(),
  maximized: z.boolean().default(false),
  theme: themeSchema.default('system'),
});
type Preferences = z.infer<typeof preferencesSchema>;

const path = (): string => join(app.getPath('userData'), 'window.json');

export function preferences(): Preferences {
  return readJson(path(), preferencesSchema) ?? preferencesSchema.parse({});
}

export function savePreferences(changes: Partial<Preferences>): void {
  writeAtomically(path(), JSON.stringify({ ...preferences(), ...changes }), { fsync: false });
}
