import { z } from 'zod';
import type { Proof } from '../autodev/rows.ts';
import type { Campaign } from '../campaign.ts';
import type { Receipt } from '../receipt.ts';
import { takes } from './method.ts';

export type Risk =
  | 'yardstick'
  | 'secret'
  | 'tests'
  | 'ci'
  | 'hooks'
  | 'agent_settings'
  | 'dependencies'
  | 'executable'
  | 'symlink'
  | 'binary';

export interface FileSide {
  mode: string;
  hash: string;
  bytes: number;
}

export interface ChangedFile {
  path: string;
  oldPath: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  before: FileSide | null;
  after: FileSide | null;
  added: number;
  removed: number;
  binary: boolean;
  risks: Risk[];
  generated: boolean;
}

export interface Attention {
  task: string;
  title: string;
  proof: Proof;
  note: string | null;
}

export interface MovedYardstick {
  task: string;
  /** The agent's word. */
  reason: string;
  /** What the gate saw. */
  moved: string[];
}

export interface MergePreview {
  clean: boolean;
  conflicts: string[];
  base_moved: boolean;
  /** The merged tree already has a passing receipt. */
  judged: boolean;
  /** What in the user's checkout stands in the way. */
  obstacle: string | null;
}

export interface Review extends Campaign {
  commits: { commit: string; subject: string }[];
  gates: { gate: string; verdict: Receipt['verdict']; reason: string }[];
  needs_a_person: Attention[];
  yardsticks: MovedYardstick[];
  files: ChangedFile[];
  merge: MergePreview | null;
}

export const mergeRequestSchema = z.object({
  id: z.string(),
  squash: z.boolean().optional(),
  through: z.string().optional(),
  override: z.string().trim().min(1, 'give the reason for merging work that is not green').optional(),
  message: z.string().trim().optional(),
});
export type MergeRequest = z.infer<typeof mergeRequestSchema>;

const byId = z.object({ id: z.string() });

export const reviewMethods = {
  open: takes(byId).gives<Review>(),
  merge: takes(mergeRequestSchema).gives<Campaign>(),
  undo: takes(byId).gives<Campaign>(),
};
