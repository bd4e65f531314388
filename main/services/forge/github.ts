import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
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
import { ForgeError } from './http.ts';

const Client = Octokit.plugin(paginateRest);
type Client = InstanceType<typeof Client>;
type Repo = ReturnType<typeof ownerAndName>;

const per_page = 100;
const nameOf = (user: { login: string } | null | undefined): string => user?.login ?? 'ghost';

interface Pull {
  number: number;
  html_url: string;
  state: string;
  merged_at: string | null;
  body: string | null;
  head: { sha: string };
}

function pullRequestOf({ number, html_url, state, merged_at, body, head }: Pull): PullRequest {
  const standing = merged_at ? 'merged' : state === 'open' ? 'open' : 'closed';
  return { number, url: html_url, state: standing, body: body ?? '', commit: head.sha };
}

export function connect({ apiUrl, fetch }: Connection): Forge {
  const client = new Client({ baseUrl: apiUrl, request: { fetch } });
  client.hook.error('request', (error) => {
    throw error.cause instanceof ForgeError ? error.cause : error;
  });
  return {
    bodyBytes: 65_536,
    gitUser: 'x-access-token',

    async repository(path) {
      const { data } = await client.request('GET /repos/{owner}/{repo}', ownerAndName(path));
      return { path: data.full_name, parent: data.parent?.full_name ?? null, mayPush: data.permissions?.push ?? true };
    },

    async openIssues(path) {
      const query = { ...ownerAndName(path), state: 'open', sort: 'updated', per_page } as const;
      const { data } = await client.request('GET /repos/{owner}/{repo}/issues', query);
      return data.flatMap(({ number, title, html_url, pull_request }) =>
        pull_request ? [] : { number, title, url: html_url },
      );
    },

    async issue(path, number) {
      const where = { ...ownerAndName(path), issue_number: number };
      const { data } = await client.request('GET /repos/{owner}/{repo}/issues/{issue_number}', where);
      const comments = await conversation(client, ownerAndName(path), number);
      return {
        number: data.number,
        title: data.title,
        url: data.html_url,
        author: nameOf(data.user),
        text: data.body ?? '',
        isPullRequest: !!data.pull_request,
        comments: comments.map(({ from, text }) => ({ author: from, text })),
      };
    },

    async pullRequest(path, pull_number) {
      const where = { ...ownerAndName(path), pull_number };
      return pullRequestOf((await client.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', where)).data);
    },

    async findOpen({ head, branch, repo }) {
      const query = {
        ...ownerAndName(repo),
        state: 'open',
        head: `${ownerAndName(head).owner}:${branch}`,
        per_page,
      } as const;
      const pulls = await client.paginate('GET /repos/{owner}/{repo}/pulls', query);
      const found = pulls.find((it) => it.head.ref === branch && sameRepository(head, it.head.repo?.full_name));
      return found && pullRequestOf(found);
    },

    async openDraft({ head, branch, repo, base }, text) {
      const [from, to] = [ownerAndName(head), ownerAndName(repo)];
      const { data } = await client.request('POST /repos/{owner}/{repo}/pulls', {
        ...to,
        ...text,
        base,
        head: `${from.owner}:${branch}`,
        // The owner's name alone cannot tell two repositories of one organisation apart.
        ...(head !== repo && from.owner === to.owner && { head_repo: head }),
        draft: true,
      });
      return pullRequestOf(data);
    },

    async edit(path, pull_number, text) {
      await client.request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', {
        ...ownerAndName(path),
        pull_number,
        ...text,
      });
    },

    // One after the other, as GitHub's secondary rate limits ask.
    async feedback(path, { number, commit }) {
      const repo = ownerAndName(path);
      return [
        ...(await reviews(client, repo, number)),
        ...(await conversation(client, repo, number)),
        ...(await failedChecks(client, repo, commit)),
        ...(await failedStatuses(client, repo, commit)),
      ];
    },
  };
}

async function conversation(client: Client, repo: Repo, issue_number: number): Promise<FoundFeedback[]> {
  const query = { ...repo, issue_number, per_page };
  const comments = await client.paginate('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', query);
  return withoutRepeats(comments).map(({ id, user, body = '', html_url }) => ({
    id: `comment ${id}`,
    kind: 'comment',
    from: nameOf(user),
    text: body,
    url: html_url,
  }));
}

async function reviews(client: Client, repo: Repo, pull_number: number): Promise<FoundFeedback[]> {
  const query = { ...repo, pull_number, per_page };
  const all = await client.paginate('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', query);
  const comments = await client.paginate('GET /repos/{owner}/{repo}/pulls/{pull_number}/comments', query);
  const given = withoutRepeats(all).filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED');
  return [
    ...given.map(({ id, user, body, html_url }): FoundFeedback => ({
      id: `review ${id}`,
      kind: 'review',
      from: nameOf(user),
      text: body,
      url: html_url,
    })),
    ...joinThreads(
      withoutRepeats(comments).map((it) => ({
        id: `line ${it.id}`,
        thread: String(it.in_reply_to_id ?? it.id),
        kind: 'comment',
        from: nameOf(it.user),
        text: it.body,
        url: it.html_url,
        path: it.path,
        commit: it.original_commit_id,
        removed: it.side === 'LEFT',
        ...(it.subject_type !== 'file' && { line: it.original_line, start: it.original_start_line ?? undefined }),
      })),
    ),
  ];
}

const failures = ['failure', 'timed_out'];

async function failedChecks(client: Client, repo: Repo, ref: string): Promise<FoundFeedback[]> {
  const query = { ...repo, ref, filter: 'latest', per_page } as const;
  const runs = await client.paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', query);
  const found: FoundFeedback[] = [];
  for (const { id, name, conclusion, output, html_url } of withoutRepeats(runs)) {
    if (!failures.includes(conclusion ?? '')) continue;
    const where = { ...repo, check_run_id: id, per_page };
    const annotations =
      output.annotations_count > 0
        ? await client.paginate('GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations', where)
        : [];
    const faults = annotations.filter(({ annotation_level }) => annotation_level === 'failure');
    // Actions files a step's exit code under `.github`, which is no place in the code.
    const first = faults.find(({ path }) => path !== '.github');
    const lines = faults.map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`);
    found.push({
      id: `check ${id}`,
      kind: 'check',
      from: name,
      text: [output.title, output.summary, ...lines, output.text].filter(Boolean).join('\n'),
      url: html_url ?? '',
      ...(first && { path: first.path, start: first.start_line, line: first.end_line, commit: ref }),
    });
  }
  return found;
}

async function failedStatuses(client: Client, repo: Repo, ref: string): Promise<FoundFeedback[]> {
  const newestFirst = await client.paginate('GET /repos/{owner}/{repo}/commits/{ref}/statuses', {
    ...repo,
    ref,
    per_page,
  });
  const latest = new Map(newestFirst.toReversed().map((it) => [it.context, it]));
  return [...latest.values()]
    .filter(({ state }) => state === 'failure' || state === 'error')
    .map((it) => ({
      id: `status ${it.id}`,
      kind: 'check',
      from: it.context,
      text: it.description ?? '',
      url: it.target_url ?? '',
    }));
}
