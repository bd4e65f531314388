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
