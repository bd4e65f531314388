import {
  Commits,
  IssueNotes,
  Issues,
  Jobs,
  MergeRequestDiscussions,
  MergeRequests,
  Projects,
  type DiscussionNotePositionTextSchema,
  type MergeRequestSchema,
} from '@gitbeaker/core';
import { createRequesterFn, type BaseResourceOptions } from '@gitbeaker/requester-utils';
import { lastLines, parseJson } from '#shared/text.ts';
import {
  joinThreads,
  withoutRepeats,
  type Connection,
  type Forge,
  type FoundFeedback,
  type PullRequest,
} from './forge.ts';
import { ForgeError } from './http.ts';

type Options = BaseResourceOptions<false>;

const perPage = 100;
const developer = 30;
const logLines = 60;

/** Such a note is for the project's members, and must not reach a plan or a task that may be published. */
const isInternal = (note: Record<string, unknown>): boolean => !!(note.internal ?? note.confidential);

function pullRequestOf(it: Pick<MergeRequestSchema, 'iid' | 'web_url' | 'state' | 'description' | 'sha'>): PullRequest {
  // `locked` is an open one in the middle of being merged.
  const state = it.state === 'merged' || it.state === 'closed' ? it.state : 'open';
  return { number: it.iid, url: it.web_url, state, body: it.description ?? '', commit: it.sha };
}

function optionsFor({ apiUrl, fetch }: Connection): Options {
  const requesterFn = createRequesterFn(
    (_, options) => Promise.resolve(options),
    async (endpoint, options) => {
      const {
        prefixUrl = '',
        searchParams = '',
        ...init
      } = options as RequestInit & { prefixUrl?: string; searchParams?: string };
      const answer = await fetch(
        `${prefixUrl.replace(/\/$/, '')}/${endpoint}${searchParams && `?${searchParams}`}`,
        init,
      );
      const text = await answer.text();
      const body = (endpoint.endsWith('/trace') ? text : parseJson(text)) as string;
      return { body, status: answer.status, headers: Object.fromEntries(answer.headers) };
    },
  );
  return { host: apiUrl.replace(/\/api\/v4$/, ''), requesterFn, queryTimeout: null };
}

export function connect(connection: Connection): Forge {
  const options = optionsFor(connection);
  const projects = new Projects(options);
  const issues = new Issues(options);
  const mergeRequests = new MergeRequests(options);
  return {
    bodyBytes: 1_000_000,
    gitUser: 'oauth2',

    async repository(path) {
      const { path_with_namespace, forked_from_project, permissions } = await projects.show(path);
      const parent = forked_from_project as { path_with_namespace: string } | undefined;
      const levels = [permissions?.project_access, permissions?.group_access].map((it) => it?.access_level ?? 0);
      return {
        path: path_with_namespace,
        parent: parent?.path_with_namespace ?? null,
        mayPush: !permissions || Math.max(...levels) >= developer,
      };
    },

    async openIssues(projectId) {
      const found = await issues.all({ projectId, state: 'opened', orderBy: 'updated_at', perPage, maxPages: 1 });
      return found.map(({ iid, title, web_url }) => ({ number: iid, title, url: web_url }));
    },

    async issue(projectId, number) {
      const { title, web_url, author, description } = await issues.show(number, { projectId });
      const notes = await new IssueNotes(options).all(projectId, number, { sort: 'asc', perPage });
      return {
        number,
        title,
        url: web_url,
        author: author.username,
        text: description ?? '',
        isPullRequest: false,
        comments: withoutRepeats(notes).flatMap((it) =>
          it.system || isInternal(it) ? [] : { author: it.author.username, text: it.body },
        ),
      };
    },

    pullRequest: async (repo, number) => pullRequestOf(await mergeRequests.show(repo, number)),

    async findOpen({ head, branch, repo }) {
      const { id } = await projects.show(head);
      const open = await mergeRequests.all({ projectId: repo, state: 'opened', sourceBranch: branch, perPage });
      const found = open.find(({ source_project_id }) => source_project_id === id);
      return found && pullRequestOf(found);
    },

    async openDraft({ head, branch, repo, base }, { title, body }) {
      const { id: targetProjectId } = await projects.show(repo);
      return pullRequestOf(
        await mergeRequests.create(head, branch, base, `Draft: ${title}`, { description: body, targetProjectId }),
      );
    },

    async edit(repo, number, { title, body }) {
      const prefix = title && (await mergeRequests.show(repo, number)).draft ? 'Draft: ' : '';
      await mergeRequests.edit(repo, number, { description: body, ...(title && { title: prefix + title }) });
    },

    feedback: async (repo, pullRequest) => [
      ...(await discussions(options, repo, pullRequest)),
      ...(await failedChecks(options, repo, pullRequest)),
    ],
  };
}

async function discussions(options: Options, repo: string, { number, url }: PullRequest): Promise<FoundFeedback[]> {
  const all = await new MergeRequestDiscussions(options).all(repo, number, { perPage });
  return joinThreads(
    withoutRepeats(all).flatMap(({ id, notes = [] }) =>
      notes
        .filter((note) => !note.system && !note.resolved && !isInternal(note))
        .map((note) => ({
          id: `note ${note.id}`,
          thread: id,
          kind: 'comment' as const,
          from: note.author.username,
          text: note.body,
          url: `${url}#note_${note.id}`,
          ...placeOf(note.position as DiscussionNotePositionTextSchema | null | undefined),
        })),
    ),
  );
}

function placeOf(position: DiscussionNotePositionTextSchema | null | undefined): Partial<FoundFeedback> {
  if (!position) return {};
  const removed = !position.new_line && !!position.old_line;
  return {
    path: removed ? position.old_path : position.new_path,
    line: Number(position.new_line ?? position.old_line) || undefined,
    start: (!removed && Number(position.line_range?.start?.new_line)) || undefined,
    commit: position.head_sha,
    removed,
  };
}

/** The pipeline's own jobs, and what other services have said of the commit. */
async function failedChecks(options: Options, repo: string, { number, commit }: PullRequest): Promise<FoundFeedback[]> {
  const { head_pipeline: pipeline, source_project_id } = await new MergeRequests(options).show(repo, number);
  if (!pipeline) return [];
  const project = Number(pipeline.project_id ?? source_project_id);
  const jobs = new Jobs(options);
  const found: FoundFeedback[] = [];
  for (const job of withoutRepeats(await jobs.all(project, { pipelineId: pipeline.id, perPage }))) {
    if (job.status !== 'failed' || job.allow_failure) continue;
    // A log may have expired, or be too large or kept elsewhere.
    const log = await jobs.showLog(project, job.id).catch((error: unknown) => {
      if (error instanceof ForgeError && [302, 403, 404, 413].includes(error.status)) return '';
      throw error;
    });
    found.push({
      id: `job ${job.id}`,
      kind: 'check',
      from: job.name,
      text: lastLines(log, logLines),
      url: job.web_url,
    });
  }
  const statuses = await new Commits(options).allStatuses(project, commit, { perPage } as object);
  for (const { id, name, status, allow_failure, description, target_url } of withoutRepeats(statuses))
    if (status === 'failed' && !allow_failure && !found.some(({ from }) => from === name))
      found.push({ id: `job ${id}`, kind: 'check', from: name, text: description ?? '', url: target_url ?? '' });
  return found;
}
