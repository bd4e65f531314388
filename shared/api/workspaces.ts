import type { Campaign } from '../ledger/summary.ts';
import { byRepo, takes } from './method.ts';

export interface WorkspaceUse {
  path: string;
  bytes: number;
  /** What clean-up frees, or has freed. */
  free_bytes: number;
  /** `in_use` and `unmerged` are never touched. Of `history`, only the git directory stays. */
  state: 'in_use' | 'unmerged' | 'history' | 'idle';
  /** The campaign whose files it holds. */
  campaign: Pick<Campaign, 'id' | 'name' | 'status'> | null;
}

export interface DiskUse {
  workspaces: WorkspaceUse[];
  bytes: number;
  free_bytes: number;
}

export const workspaceMethods = {
  usage: takes(byRepo).gives<DiskUse>(),
  /** Gives the figures from before the clean-up. */
  clean: takes(byRepo).gives<DiskUse>(),
};
