import { z } from 'zod';
import type { Campaign } from '../campaign.ts';
import { statusWords } from '../wording.ts';
import { takes } from './method.ts';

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

const byRepo = z.object({ repo: z.string() });

export const workspaceMethods = {
  usage: takes(byRepo).gives<DiskUse>(),
  /** Gives the figures from before the clean-up. */
  clean: takes(byRepo).gives<DiskUse>(),
};

export function describeUse({ state, campaign }: WorkspaceUse): string {
  const holder = campaign && `${campaign.name}, ${statusWords[campaign.status].toLowerCase()}`;
  return {
    in_use: `In use${campaign?.status === 'running' ? ` by ${campaign.name}` : ''}`,
    unmerged: `Unmerged work${holder ? `: ${holder}` : ''}`,
    history: 'Idle. Its git directory has unmerged commits, and stays',
    idle: `Idle${holder ? `, after ${holder}` : ''}`,
  }[state];
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1024 ** 3) return `${(bytes / 1024 ** 3).toFixed(1)} GB`;
  return bytes >= 1024 ** 2 ? `${Math.round(bytes / 1024 ** 2)} MB` : `${Math.ceil(bytes / 1024)} KB`;
}
