import type { Feedback } from '#shared/api/forge.ts';
import type { PullRequestLink } from '#shared/forge/rows.ts';

// What Belay needs of a forge. A repository is named by its path, such as `owner/name`.

export interface Repository {
  /** As the forge spells it now, after any rename. */
  path: string;
  /** The repository that it is a fork of. */
  parent: string | null;
  /** False only where the forge says so. */
  mayPush: boolean;
}

export interface Remark {
  author: string;
  text: string;
}

export interface IssueHeading {
  number: number;
  title: string;
  url: string;
}

export interface Issue extends IssueHeading, Remark {
  isPullRequest: boolean;
  comments: Remark[];
}

export interface PullRequest extends PullRequestLink {
  body: string;
  /** The tip of its branch. */
  commit: string;
}

/** From `branch` of the repository `head` to `base` of `repo`. */
export type Branches = Record<'head' | 'branch' | 'repo' | 'base', string>;

/** `id` is the forge's own, and tells apart two that say the same. */
export type FoundFeedback = Omit<Feedback, 'key' | 'sent'> & { id: string };

export interface Forge {
  /** The longest text that a pull request may have. */
  bodyBytes: number;
  /** What git gives as the user's name beside a token. */
  gitUser: string;
  repository(repo: string): Promise<Repository>;
  openIssues(repo: string): Promise<IssueHeading[]>;
  issue(repo: string, number: number): Promise<Issue>;
  pullRequest(repo: string, number: number): Promise<PullRequest>;
  findOpen(branches: Branches): Promise<PullRequest | undefined>;
  openDraft(branches: Branches, text: { title: string; body: string }): Promise<PullRequest>;
  /** A draft stays a draft. */
  edit(repo: string, number: number, text: { title?: string; body: string }): Promise<void>;
  feedback(repo: string, pullRequest: PullRequest): Promise<FoundFeedback[]>;
}

/** What a client is made from. `fetch` adds the token, and throws for every answer but success. */
export interface Connection {
  apiUrl: string;
  fetch: typeof fetch;
}

export function ownerAndName(path: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = path.split('/');
  return { owner, repo };
}

export const sameRepository = (one: string, other: string | undefined): boolean =>
  one.toLowerCase() === other?.toLowerCase();

/** A list that grows while it is read gives some entries on two pages. */
export function withoutRepeats<T extends { id?: unknown }>(items: T[]): T[] {
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

/** Joins each reply to the comment that began its thread. `items` are oldest first. */
export function joinThreads(items: (FoundFeedback & { thread: string })[]): FoundFeedback[] {
  const threads = new Map<string, FoundFeedback>();
  for (const { thread, ...item } of items) {
    const first = threads.get(thread);
    if (first) first.text += `\n\n${item.from} replied:\n${item.text}`;
    else threads.set(thread, item);
  }
  return [...threads.values()];
}
