import { z } from 'zod';
import type { Advice } from '../advice.ts';
import type { Problem } from '../errors.ts';
import type { Row } from '../ledger/rows.ts';
import type { Campaign } from '../ledger/summary.ts';
import type { TimelineEntry } from '../ledger/timeline.ts';
import { limits } from '../limits.ts';
import { artifactFileSchema } from '../schemas/artifact.ts';
import type { TranscriptEvent } from '../schemas/transcript.ts';
import type { Narration } from '../wording/narration.ts';
import { takes } from './method.ts';
import { hintSchema, runRequestSchema } from './run-request.ts';

export interface CampaignList {
  /** Newest first. */
  campaigns: Campaign[];
  damaged: ({ id: string; ledger: string } & Advice)[];
}

export interface TranscriptPage {
  events: TranscriptEvent[];
  /** Where to read on from. */
  offset: number;
  /** Earlier events were passed over, to keep the page small. */
  skipped: boolean;
}

export interface LogLine extends Narration {
  /** Only Belay's own lines have a time. */
  at: string | null;
  lane: number;
  source: 'belay' | 'agent' | 'gate';
  /** The task, experiment or gate that the output belongs to. */
  subject: string | null;
}

const byId = z.object({ id: z.string() });
/** `seen` is the last row that the caller had, so that a request which comes late or twice does no harm. */
const request = byId.extend({ seen: z.number().optional() });
const offset = z.number().int().nonnegative();

export const campaignMethods = {
  list: takes(z.object({ repo: z.string().optional() })).gives<CampaignList>(),
  /** As `list`, after asking git about merges that were made or undone by hand, or killed. */
  listCurrent: takes(z.object({ repo: z.string().optional() })).gives<CampaignList>(),
  get: takes(byId).gives<Campaign>(),
  /** A name stands for its newest campaign in the repository around `folder`, or around the current folder. */
  resolveId: takes(z.object({ idOrName: z.string(), folder: z.string().optional() })).gives<string>(),
  /** Why the campaign could not start. Null if it did. */
  refusal: takes(byId).gives<Problem | null>(),
  /** The ledger from a byte offset on. The window folds the rows itself. */
  rows: takes(byId.extend({ offset })).gives<{ rows: Row[]; offset: number; campaign: Campaign }>(),
  transcript: takes(byId.extend({ offset, lane: z.number().int().nonnegative().optional() })).gives<TranscriptPage>(),
  output: takes(byId.extend({ name: z.string().regex(/^\d+\.log$/) })).gives<{ text: string; cut: boolean }>(),
  /** Where a receipt's screenshot or trace is kept, and a screenshot as a `data:` address. */
  artifact: takes(byId.extend({ file: artifactFileSchema })).gives<{ path: string; picture: string | null }>(),
  /** Sends each line as a `log` event. */
  logs: takes(byId.extend({ follow: z.boolean().default(false) })).gives<void>(),
  /** The last lines of output of each entry of the campaign's `running`, by lane. */
  latestOutput: takes(byId).gives<Record<number, string[]>>(),
  timeline: takes(byId).gives<TimelineEntry[]>(),
  /** Tells the webhook of campaigns that have lost their runner. Gives a warning for each message that did not arrive. */
  announceInterrupted: takes(z.object({})).gives<string[]>(),
  report: takes(byId).gives<string>(),
  start: takes(runRequestSchema).gives<{ id: string }>(),
  stop: takes(request).gives<Campaign>(),
  hint: takes(request.extend({ text: hintSchema })).gives<void>(),
  /** What the agent drafted for approval, with any edit that was made in its file. */
  draft: takes(byId).gives<string>(),
  /** `plan` is the person's edit of that draft. The campaign goes on when it is next started. */
  approve: takes(byId.extend({ plan: z.string().max(limits.planBytes).optional() })).gives<Campaign>(),
  discard: takes(byId).gives<Campaign>(),
};
