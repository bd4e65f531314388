import type { z } from 'zod';
import type { Problem } from '../errors.ts';
import type { Narration } from '../narration.ts';
import { campaignMethods } from './campaigns.ts';
import type { Method } from './method.ts';
import { projectMethods, type RehearsalLine } from './projects.ts';
import { reviewMethods } from './review.ts';

/** The one API. A new call is one line in an area's file here, and one handler in `main/api`. */
export const contract = { campaigns: campaignMethods, projects: projectMethods, review: reviewMethods };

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
  { type: 'rehearsal'; repo: string; line: RehearsalLine } | { type: 'progress'; id: string; line: Narration };

export type Answer = { value: unknown } | { problem: Problem };
