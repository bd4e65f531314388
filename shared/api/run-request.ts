import { z } from 'zod';
import { modeSchema } from '../ledger/rows.ts';
import { limits } from '../limits.ts';
import { folderSchema } from './method.ts';

export const hintSchema = z.string().trim().min(1).max(limits.hintChars);

/** All that a runner is told. It reads everything else from disk. */
export const runRequestSchema = z.object({
  repo: z.string(),
  folder: folderSchema,
  mode: modeSchema.default('autodev'),
  track: z.string().optional(),
  goal: z.string().trim().min(1).max(limits.specCharsInPrompt).optional(),
  /** An issue's number, or the address of its page. */
  issue: z.string().trim().min(1).max(2000).optional(),
  /** A campaign to go on with, in place of a track or a goal. */
  id: z.string().optional(),
  resume: z.boolean().optional(),
  hint: hintSchema.optional(),
  agent: z.string().optional(),
  base: z.string().optional(),
  toast: z.boolean().optional(),
});
export type RunRequest = z.infer<typeof runRequestSchema>;
