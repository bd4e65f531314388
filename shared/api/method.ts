import { z } from 'zod';

export interface Method<Input extends z.ZodType, Output> {
  input: Input;
  /** Never set: it only carries the type. */
  output?: Output;
}

/** `takes(schema).gives<Result>()` declares one call of the API. */
export function takes<Input extends z.ZodType>(input: Input): { gives<Output>(): Method<Input, Output> } {
  return { gives: () => ({ input }) };
}

export const byRepo = z.object({ repo: z.string() });

/** Where in the repository the project lies: '' for its top. Left out, it is the folder that the window last opened. */
export const folderSchema = z
  .string()
  .refine(
    (folder) => folder === '' || folder.split('/').every((name) => !['', '.', '..'].includes(name)),
    'expected a folder inside the repository',
  )
  .optional();
export const byProject = byRepo.extend({ folder: folderSchema });
