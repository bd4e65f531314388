import { z } from 'zod';
import type { Destination, PullRequestLink } from '../forge/rows.ts';
import type { Campaign } from '../ledger/summary.ts';
import { limits } from '../limits.ts';
import { byRepo, takes } from './method.ts';
import type { CommitLine } from './review.ts';

export interface IssueList {
  /** The forge's host and the repository's path. */
  repository: string;
  /** The open ones that were updated last. */
  issues: { number: number; title: string; url: string }[];
}

/** What opening or updating a pull request would do. */
export interface PullRequestPlan {
  destination: Destination;
  /** The one that would be updated, or that has ended. */
  pull_request: PullRequestLink | null;
  /** The campaign's tip. */
  commit: string;
  /** The campaign's own commits that the forge lacks, oldest first. */
  commits: CommitLine[];
  /** Commits of the user's base, under the campaign's own, that the forge lacks too. */
  base_commits: CommitLine[];
  /** Why it must not be pushed without a reason. */
  objections: string[];
  /** The files in which it conflicts with the forge's base. */
  conflicts: string[];
  title: string;
  body: string;
  /** The other choices of `remote` and `repo`. Empty while a pull request is open. */
  remotes: string[];
  repos: string[];
}

/** A comment with its replies, a review's own text, or a failed check. Strangers may have written it. */
export interface Feedback {
  /** It changes when the text does, so only what a person was shown can be sent back. */
  key: string;
  kind: 'comment' | 'review' | 'check';
  /** The comment's author, or the check's name. */
  from: string;
  text: string;
  url: string;
  path?: string;
  /** In `commit`, or with `removed` in the base. */
  line?: number;
  start?: number;
  commit?: string;
  removed?: boolean;
  /** It has become a task already. */
  sent: boolean;
}

export interface PullRequestNews {
  pull_request: PullRequestLink;
  feedback: Feedback[];
  /** Why the commits that others pushed could not be taken in. */
  obstacle: string | null;
}

const byId = z.object({ id: z.string() });
const name = z.string().trim().min(1).max(300).optional();

const planRequestSchema = byId.extend({
  remote: name,
  /** The repository, such as `owner/name`, and its branch. */
  to: name,
  into: name,
});
export type PlanRequest = z.infer<typeof planRequestSchema>;

const publishRequestSchema = planRequestSchema.extend({
  title: z.string().trim().min(1).max(limits.pullRequestTitleChars).optional(),
  /** The plan as the person was shown it. Nothing is pushed if either has changed. */
  shown: z.object({ commit: z.string(), destination: z.record(z.string(), z.string()) }).optional(),
  override: z.string().trim().min(1, 'give the reason for pushing it anyway').optional(),
  withBaseCommits: z.boolean().optional(),
  /** Open another, if the last was closed. */
  again: z.boolean().optional(),
});
export type PublishRequest = z.infer<typeof publishRequestSchema>;

export const forgeMethods = {
  issues: takes(byRepo).gives<IssueList>(),
  /** It fetches, and takes in what others pushed, but sends nothing. */
  plan: takes(planRequestSchema).gives<PullRequestPlan>(),
  /** The only call that pushes. */
  publish: takes(publishRequestSchema).gives<Campaign>(),
  /** Also records the pull request's state, and takes in what others pushed. */
  news: takes(byId).gives<PullRequestNews>(),
  /** Adds a task for each, and starts the campaign again. */
  sendBack: takes(byId.extend({ keys: z.array(z.string()).min(1).max(limits.feedbackSentBack) })).gives<Campaign>(),
  /** Records whether these campaigns' pull requests have ended, and gives why it could not. It never waits long. */
  refresh: takes(z.object({ ids: z.array(z.string()), unlessRecent: z.boolean().default(false) })).gives<string[]>(),
};
