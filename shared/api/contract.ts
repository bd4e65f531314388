import type { z } from 'zod';
import type { Row } from '../ledger/rows.ts';
import type { Campaign } from '../ledger/summary.ts';
import type { CommandName } from '../wording/commands.ts';
import type { Problem } from '../errors.ts';
import type { Narration } from '../wording/narration.ts';
import { campaignMethods, type LogLine } from './campaigns.ts';
import { copilotMethods, type Conversation } from './copilot.ts';
import { desktopMethods } from './desktop.ts';
import { forgeMethods } from './forge.ts';
import { ledgerMethods } from './ledgers.ts';
import { memoryMethods } from './memory.ts';
import { modelMethods } from './models.ts';
import type { Method } from './method.ts';
import { nightMethods } from './night.ts';
import { projectMethods, type RehearsalLine } from './projects.ts';
import { researchMethods } from './research.ts';
import { reviewMethods } from './review.ts';
import { terminalMethods } from './terminal.ts';
import { workspaceMethods } from './workspaces.ts';

/** The one API. A new call is one line in an area's file here, and one handler in `main/api`. */
export const contract = {
  campaigns: campaignMethods,
  projects: projectMethods,
  research: researchMethods,
  review: reviewMethods,
  forge: forgeMethods,
  ledgers: ledgerMethods,
  workspaces: workspaceMethods,
  models: modelMethods,
  night: nightMethods,
  copilot: copilotMethods,
  memory: memoryMethods,
  desktop: desktopMethods,
  terminal: terminalMethods,
};

type Contract = typeof contract;
export type Area = keyof Contract;

/** The API as a caller sees it. */
export type Api = {
  [A in Area]: {
    [M in keyof Contract[A]]: Contract[A][M] extends Method<infer I, infer O>
      ? (input: z.input<I>) => Promise<O>
      : never;
  };
};

/** One area's handlers. They get parsed input. */
export type Handlers<A extends Area, Context> = {
  [M in keyof Contract[A]]: Contract[A][M] extends Method<infer I, infer O>
    ? (input: z.output<I>, context: Context) => Promise<O> | O
    : never;
};

export type ApiEvent =
  | { type: 'campaign'; campaign: Campaign }
  /** A ledger can no longer be read. */
  | { type: 'damaged'; id: string }
  /** A campaign's or a conversation's transcript, or a gate's output, has grown. */
  | { type: 'activity'; id: string }
  /** A review's comments or marks have changed. */
  | { type: 'notes'; id: string }
  | { type: 'conversation'; repo: string; conversation: Conversation }
  | { type: 'rehearsal'; repo: string; line: RehearsalLine }
  /** A project's settings have been saved, perhaps in another tab. */
  | { type: 'settings'; repo: string }
  /** A rehearsal has ended, in whatever way. */
  | { type: 'rehearsed'; repo: string }
  | { type: 'progress'; id: string; line: Narration }
  /** A campaign that runs in the caller's own process has written a row. */
  | { type: 'row'; row: Row }
  | { type: 'log'; line: LogLine }
  | { type: 'sign_in'; url: string }
  | { type: 'command'; name: CommandName }
  | { type: 'show'; repo: string; id?: string };

export type Answer = { value: unknown } | { problem: Problem };
