import { z } from 'zod';
import type { TrackListing } from '../track.ts';
import { takes } from './method.ts';

export interface RehearsalLine {
  name: string;
  title: string;
  /** A warning does not stop a campaign from starting. */
  state: 'running' | 'ok' | 'warning' | 'failed';
  /** What was found, or the remedy. */
  detail: string;
}

const byRepo = z.object({ repo: z.string() });

export const projectMethods = {
  tracks: takes(byRepo).gives<TrackListing[]>(),
  rehearse: takes(byRepo.extend({ agent: z.string().optional() })).gives<RehearsalLine[]>(),
};
