import { z } from 'zod';
import { withoutBom } from './user-text.ts';

/** A committed tree, which is all that detection looks at: the workspace has nothing else. */
export interface ProjectFiles {
  paths: readonly string[];
  read: (path: string) => Promise<string>;
}

const manifestSchema = z.looseObject({
  scripts: z.record(z.string(), z.string()).catch({}),
  packageManager: z.string().catch(''),
});
export type NodeManifest = z.infer<typeof manifestSchema>;

export function parseNodeManifest(text: string): NodeManifest {
  try {
    return manifestSchema.parse(JSON.parse(withoutBom(text)));
  } catch {
    return { scripts: {}, packageManager: '' };
  }
}
