import { readFileSync } from 'node:fs';
import type { ZodType } from 'zod';

/** For Belay's own small files of marks and preferences. Null when the file is missing or damaged. */
export function readJson<T>(path: string, schema: ZodType<T>): T | null {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return null;
  }
}
