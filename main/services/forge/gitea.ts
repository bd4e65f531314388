import { giteaApi, type Api, type PullRequest as Pull, type PullReviewComment, type User } from 'gitea-js';
import {
  joinThreads,
  ownerAndName,
  sameRepository,
  withoutRepeats,
  type Connection,
  type Forge,
  type FoundFeedback,
  type PullRequest,
} from './forge.ts';

// Forgejo serves the same API.

type Repos = Api<unknown>['repos'];

const limit = 50;
const draftPrefix = /^(WIP:|\[WIP\])\s*/i;

const split = (path: string): [string, string] => [ownerAndName(path).owner, ownerAndName(path).repo];
const nameOf = (user: User | undefined): string => user?.login ?? 'ghost';

function pullRequestOf({ number = 0, html_url = '', state, merged, body = '', head }: Pull): PullRequest {
  const standing = merged ? 'merged' : state === 'open' ? 'open' : 'closed';
  return { number, url: html_url, state: standing, body, commit: head?.sha ?? '' };
}

/** A server may be set to give fewer than `limit`, so only a page with nothing new is known to be the last. */
async function allPages<T extends { id?: number }>(
  read: (page: number) => Promise<T[] | null | undefined>,
): Promise<T[]> {
  let all: T[] = [];
  for (let page = 1; ; page++) {
    const before = all.length;
    all = withoutRepeats([...all, ...((await read(page)) ?? [])]);
    if (all.length === before) return all;
  }
}

export function connect({ apiUrl, fetch }: Connection): Forge {
  const { repos } = giteaApi(apiUrl.replace(/\/api\/v1$/, ''), { customFetch: fetch });
  return {
    // Gitea sets no limit of its own, but some of its databases do.
    bodyBytes: 65_535,
    gitUser: 'oauth2',

    async repository(path) {
      const { full_name = path, parent, permissions } = (await repos.repoGet(...split(path))).data;
      return { path: full_name, parent: parent?.full_name ?? null, mayPush: permissions?.push ?? true };
    },

    async openIssues(path) {
      const { data } = await repos.issueListIssues(...split(path), { state: 'open', type: 'issues', limit });
      return data.map(({ number = 0, title = '', html_url = '' }) => ({ number, title, url: html_url }));
    },

    async issue(path, number) {
      const {
        title = '',
        html_url = '',
        user,
        body = '',
        pull_request,
      } = (await repos.issueGetIssue(...split(path), number)).data;
      const comments = (await conversation(repos, path, number)).map(({ from, text }) => ({ author: from, text }));
      return {
        number,
        title,
        url: html_url,
        author: nameOf(user),
        text: body,
        isPullRequest: !!pull_request,
        comments,
      };
    },

    pullRequest: async (path, number) => pullRequestOf((await repos.repoGetPullRequest(...split(path), number)).data),

    async findOpen({ head, branch, repo }) {
      const open = await allPages(
        async (page) =>
          (await repos.repoListPullRequests(...split(repo), { state: 'open', sort: 'oldest', page, limit })).data,
      );
      const found = open.find((it) => it.head?.label === branch && sameRepository(head, it.head.repo?.full_name));
      return found && pullRequestOf(found);
    },

    async openDraft({ head, branch, repo, base }, { title, body }) {
      const from = head === repo ? branch : `${ownerAndName(head).owner}:${branch}`;
      const { data } = await repos.repoCreatePullRequest(...split(repo), {
        head: from,
        base,
        title: `WIP: ${title}`,
        body,
      });
      return pullRequestOf(data);
    },

    async edit(path, number, { title, body }) {
      const before = title && (await repos.repoGetPullRequest(...split(path), number)).data.title;
      const prefix = draftPrefix.exec(before ?? '')?.[0] ?? '';
      await repos.repoEditPullRequest(...split(path), number, { body, ...(title && { title: prefix + title }) });
    },

    feedback: async (path, { number, commit }) => [
      ...(await reviews(repos, path, number)),
      ...(await conversation(repos, path, number)),
      ...(await failedStatuses(repos, path, commit)),
    ],
  };
}

/** This list has no pages. */
async function conversation(repos: Repos, path: string, number: number): Promise<FoundFeedback[]> {
  const { data } = await repos.issueGetComments(...split(path), number);
  return data.map(({ id, user, body = '', html_url = '' }) => ({
    id: `comment ${id}`,
    kind: 'comment',
    from: nameOf(user),
    text: body,
    url: html_url,
  }));
}

async function reviews(repos: Repos, path: string, number: number): Promise<FoundFeedback[]> {
  const all = await allPages(
    async (page) => (await repos.repoListPullReviews(...split(path), number, { page, limit })).data,
  );
  const found: FoundFeedback[] = [];
  const comments: PullReviewComment[] = [];
  for (const { id = 0, state, dismissed, user, body = '', html_url = '', comments_count } of all) {
    if (state === 'PENDING') continue;
    if (!dismissed) found.push({ id: `review ${id}`, kind: 'review', from: nameOf(user), text: body, url: html_url });
    if (comments_count) comments.push(...(await repos.repoGetPullReviewComments(...split(path), number, id)).data);
  }
  // Gitea has no replies: the comments on one line are a thread, and the first says whether it is resolved.
  const threadOf = (it: PullReviewComment): string => `${it.position} ${it.original_position} ${it.path}`;
  const resolved = new Set(comments.filter(({ resolver }) => resolver).map(threadOf));
  const open = comments.filter((it) => !resolved.has(threadOf(it))).toSorted((a, b) => (a.id ?? 0) - (b.id ?? 0));
  const lines = open.map((it) => ({
    id: `line ${it.id}`,
    thread: threadOf(it),
    kind: 'comment' as const,
    from: nameOf(it.user),
    text: it.body ?? '',
    url: it.html_url ?? '',
    path: it.path,
    line: it.position || it.original_position || undefined,
    // The comment's own `commit_id` is the commit that last changed its line, in which the line may have another number.
    commit: all.find(({ id }) => id === it.pull_request_review_id)?.commit_id || it.commit_id,
    removed: !it.position && !!it.original_position,
  }));
  return [...found, ...joinThreads(lines)];
}

async function failedStatuses(repos: Repos, path: string, commit: string): Promise<FoundFeedback[]> {
  const latest = await allPages(
    async (page) => (await repos.repoGetCombinedStatusByRef(...split(path), commit, { page, limit })).data.statuses,
  );
  return latest
    .filter(({ status }) => status === 'failure' || status === 'error')
    .map(({ id, context = '', description = '', target_url = '' }) => ({
      id: `status ${commit} ${id}`,
      kind: 'check',
      from: context,
      text: description,
      url: target_url,
    }));
}
