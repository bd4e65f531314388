import { z } from 'zod';
import { limits } from '../limits.ts';
import type { Doubt } from '../proof/doubts.ts';
import type { Evidence } from '../proof/evidence.ts';
import { folderSchema } from './method.ts';

export const proveRequestSchema = z.object({
  repo: z.string(),
  folder: folderSchema,
  /** `FROM..TO`. By default, the current branch since its base. */
  range: z.string().optional(),
  each: z.boolean().default(false),
  /** What the commits were meant to do. With it, a model gives a second opinion. */
  task: z.string().trim().min(1).max(limits.specCharsInPrompt).optional(),
});
export type ProveRequest = z.infer<typeof proveRequestSchema>;

/** The verdict on one commit, or on several as one change. */
export interface ProvedChange {
  from: string;
  to: string;
  /** That of the commit `to`. */
  subject: string;
  proof: 'proven' | 'checked' | 'claimed' | 'failed';
  reason: string;
  doubts: Doubt[];
  /** Null unless the tests ran and passed. */
  evidence: Evidence | null;
}
