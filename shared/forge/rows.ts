import { z } from 'zod';

/** `forge` is a forge's address, and `repo` a path on it, such as `owner/name`. */
export const issueLinkSchema = z.object({
  forge: z.string(),
  repo: z.string(),
  number: z.number(),
  url: z.string(),
  title: z.string(),
});
export type IssueLink = z.infer<typeof issueLinkSchema>;

const destinationSchema = z.object({
  forge: z.string(),
  /** The git remote that is pushed to, its repository, and the branch there. */
  remote: z.string(),
  head: z.string(),
  branch: z.string(),
  /** The repository and the branch that the pull request is for. They differ from `head` for a fork. */
  repo: z.string(),
  base: z.string(),
});
export type Destination = z.infer<typeof destinationSchema>;

const pullRequestSchema = z.object({
  url: z.string(),
  number: z.number(),
  state: z.enum(['open', 'closed', 'merged']),
});
export type PullRequestLink = z.infer<typeof pullRequestSchema>;

export const forgeRows = {
  push_intended: z.object({
    destination: destinationSchema,
    commit: z.string(),
    /** Where the forge's branch stood. Null if it had none. */
    over: z.string().nullable(),
    override: z.string().nullable(),
  }),
  /** The forge's branch is at this commit, and the campaign has all that it holds. */
  branch_shared: z.object({ commit: z.string() }),
  pull_request_seen: pullRequestSchema.extend({
    /** It was merged with all of the campaign's commits. */
    landed: z.boolean(),
  }),
};
