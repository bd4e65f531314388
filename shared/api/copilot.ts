import { z } from 'zod';
import { limits } from '../limits.ts';
import type { ToolEvent } from '../schemas/transcript.ts';
import type { TranscriptPage } from './campaigns.ts';
import { byRepo, takes } from './method.ts';

export interface Conversation {
  id: string;
  title: string;
  updated_at: string;
  /** What was attached when it was opened, in words. */
  about: string | null;
  model: string | null;
  models: { id: string; name: string }[];
  busy: boolean;
  /** What the agent is waiting to be allowed. */
  requests: { id: string; tool: ToolEvent }[];
  problem: string | null;
  /** What the agent last wrote up as a track, until that is saved or discarded. */
  plan?: { text: string; at: string };
}

/** Stands in the transcript for the prompt that asks for a track. */
export const trackRequest = 'Write this up as a track.';

const byId = byRepo.extend({ id: z.uuid() });

const attachmentSchema = z.object({
  campaign: z.string(),
  selection: z.object({ path: z.string(), lines: z.string(), code: z.string().max(limits.hintChars) }).optional(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

export const copilotMethods = {
  list: takes(byRepo).gives<Conversation[]>(),
  create: takes(byRepo.extend({ attach: attachmentSchema.optional() })).gives<Conversation>(),
  transcript: takes(byId.extend({ offset: z.number().int().nonnegative() })).gives<TranscriptPage>(),
  /** Resolves when the turn has ended. */
  send: takes(byId.extend({ text: z.string().trim().min(1).max(limits.agentTextChars) })).gives<void>(),
  answer: takes(byId.extend({ request: z.string(), allow: z.boolean() })).gives<void>(),
  cancel: takes(byId).gives<void>(),
  setModel: takes(byId.extend({ model: z.string() })).gives<void>(),
  /** Asks the agent to write what was discussed as a plan. Empty if the turn failed or was cancelled. */
  draftTrack: takes(byId).gives<string>(),
  discardPlan: takes(byId).gives<void>(),
  remove: takes(byId).gives<void>(),
};
