// GitHub and GitLab cannot be run here, so a stand-in answers for each. It has only the fields that Belay reads, and both
// sides of every exchange are then held to the forge's published description.
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from '#main/services/forge/connect.ts';
import { serve } from '../support/loopback.ts';
import { describedBy, type Exchange } from './description.ts';

afterEach(() => vi.unstubAllEnvs());

const sha = 'a'.repeat(40);
const url = 'https://forge.example/page';
const branches = { head: 'me/app', branch: 'autodev/x', repo: 'team/app', base: 'main' };

/** Makes every call of the interface. A list is served one entry to a page. */
async function everyCall(kind, answers: Record<string, unknown>) {
  const exchanges: Exchange[] = [];
  using server = await serve(({ method, url: path }, response, body) => {
    const url = new URL(path, server.url);
    const whole = answers[`${method} ${url.pathname.replace(/^\/api\/v\d\//, '')}`];
    const page = Number(url.searchParams.get('page') ?? 1);
    const paged = Array.isArray(whole) && !url.pathname.endsWith('/issues');
    const answer = paged ? whole.slice(page - 1, page) : whole;
    exchanges.push({ method, url, sent: body.length > 0 ? JSON.parse(String(body)) : undefined, answer });
    const next = new URL(url);
    next.searchParams.set('page', String(page + 1));
    const link = paged && page < whole.length ? { link: `<${next}>; rel="next"` } : {};
    response.writeHead(answer === undefined ? 404 : 200, { 'content-type': 'application/json', ...link });
    response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  vi.stubEnv('FORGE_TOKEN', 'dummy-token');
  const { forge } = await connect(
    { host: 'forge', kind, url: server.url, tokenEnv: 'FORGE_TOKEN' },
    new AbortController().signal,
  );
  const pullRequest = await forge.pullRequest('team/app', 3);
  const results = {
    pullRequest,
    repository: await forge.repository('me/app'),
    issues: await forge.openIssues('team/app'),
    issue: await forge.issue('team/app', 1),
    found: await forge.findOpen(branches),
    opened: await forge.openDraft(branches, { title: 'Title', body: 'Body' }),
    edited: await forge.edit('team/app', 3, { title: 'New', body: 'Text' }),
    feedback: await forge.feedback('team/app', pullRequest),
  };
  return { results, exchanges, written: exchanges.flatMap(({ sent }) => sent ?? []) };
}

const inCommon = {
  pullRequest: { number: 3, url, state: 'merged', body: '', commit: sha },
  repository: { path: 'me/app', parent: 'team/app', mayPush: true },
  issues: [{ number: 1, title: 'Crash', url }],
  issue: {
    title: 'Crash',
    author: 'user',
    text: 'It fails',
    isPullRequest: false,
    comments: [{ text: 'First' }, { text: 'Second' }],
  },
  found: { number: 3, state: 'open' },
  opened: { number: 3, state: 'open' },
};
const thread = {
  kind: 'comment',
  path: 'a.js',
  start: 2,
  line: 4,
  commit: sha,
  removed: false,
  text: 'Why?\n\nuser replied:\nYes, why?',
};

describe('GitHub', () => {
  const user = { login: 'user' };
  const pull = {
    number: 3,
    html_url: url,
    state: 'open',
    merged_at: null,
    body: null,
    head: { sha, ref: 'autodev/x', repo: { full_name: 'me/app' } },
  };
  const issue = { number: 1, title: 'Crash', html_url: url, user, body: 'It fails' };
  const said = (id, body, more = {}) => ({ id, body, user, html_url: url, ...more });
  const place = {
    path: 'a.js',
    original_commit_id: sha,
    original_line: 4,
    original_start_line: 2,
    side: 'RIGHT',
    subject_type: 'line',
  };
  const run = (id, conclusion) => ({
    id,
    name: `run ${id}`,
    conclusion,
    html_url: url,
    output: { title: 'Red', summary: null, text: null, annotations_count: 2 },
  });
  const annotation = (path) => ({ path, start_line: 5, end_line: 6, annotation_level: 'failure', message: 'Wrong' });
  const status = (id, context, state) => ({ id, context, state, description: state, target_url: url });
  const answers = {
    'GET repos/me/app': { full_name: 'me/app', parent: { full_name: 'team/app' }, permissions: { push: true } },
    'GET repos/team/app/issues': [issue, { ...issue, number: 3, pull_request: { url } }],
    'GET repos/team/app/issues/1': issue,
    'GET repos/team/app/issues/1/comments': [said(1, 'First'), said(1, 'First'), said(2, 'Second')],
    'GET repos/team/app/issues/3/comments': [said(3, 'Thanks')],
    'GET repos/team/app/pulls': [{ ...pull, number: 2, head: { ...pull.head, repo: { full_name: 'me/else' } } }, pull],
    'POST repos/team/app/pulls': pull,
    'GET repos/team/app/pulls/3': { ...pull, state: 'closed', merged_at: '2026-01-01T00:00:00Z' },
    'PATCH repos/team/app/pulls/3': pull,
    'GET repos/team/app/pulls/3/reviews': [
      said(4, 'Not sent yet', { state: 'PENDING' }),
      said(5, 'Mend it', { state: 'CHANGES_REQUESTED' }),
    ],
    'GET repos/team/app/pulls/3/comments': [
      said(6, 'Why?', place),
      said(7, 'Yes, why?', { ...place, in_reply_to_id: 6 }),
    ],
    [`GET repos/team/app/commits/${sha}/check-runs`]: {
      total_count: 2,
      check_runs: [run(8, 'success'), run(9, 'failure')],
    },
    'GET repos/team/app/check-runs/9/annotations': [annotation('.github'), annotation('b.js')],
    [`GET repos/team/app/commits/${sha}/statuses`]: [
      status(12, 'lint', 'success'),
      status(11, 'lint', 'failure'),
      status(10, 'docs', 'error'),
    ],
  };

  test('each call reads every page, and gives what the interface promises', async () => {
    const { results, written } = await everyCall('github', answers);
    expect(results).toMatchObject(inCommon);
    expect(results.feedback).toMatchObject([
      { kind: 'review', text: 'Mend it' },
      thread,
      { kind: 'comment', text: 'Thanks' },
      { kind: 'check', from: 'run 9', path: 'b.js', start: 5, line: 6, text: expect.stringContaining('b.js:5: Wrong') },
      { kind: 'check', from: 'docs' },
    ]);
    expect(written).toEqual([
      { title: 'Title', body: 'Body', base: 'main', head: 'me:autodev/x', draft: true },
      { title: 'New', body: 'Text' },
    ]);
  });

  test.skipIf(!process.env.BELAY_GITHUB_OPENAPI)(
    'each exchange is as the description in BELAY_GITHUB_OPENAPI says',
    async () => {
      const faultsIn = describedBy(process.env.BELAY_GITHUB_OPENAPI, '/api/v3');
      const { exchanges } = await everyCall('github', answers);
      expect(exchanges.flatMap(faultsIn)).toEqual([]);
      const opening = exchanges.find(({ method }) => method === 'POST');
      const wrong = { ...opening, url: new URL('?a=1', opening.url), sent: { head: 1 }, answer: { merged_on: '' } };
      expect(faultsIn(wrong).join()).toMatch(/query.a is not.*base is missing.*head should be.*merged_on is not/);
    },
  );
});

describe('GitLab', () => {
  const author = { username: 'user' };
  const request = { iid: 3, web_url: url, state: 'opened', description: '', sha, draft: true, source_project_id: 20 };
  const issue = { iid: 1, title: 'Crash', web_url: url, author, description: 'It fails' };
  const note = (id, body, more = {}) => ({ id, body, author, system: false, ...more });
  const position = {
    new_path: 'a.js',
    old_path: 'a.js',
    new_line: 4,
    old_line: null,
    head_sha: sha,
    line_range: { start: { new_line: 2 } },
  };
  const job = (id, name, more = {}) => ({ id, name, status: 'failed', allow_failure: false, ...more });
  const team = 'projects/team%2Fapp';
  const answers = {
    'GET projects/me%2Fapp': {
      id: 20,
      path_with_namespace: 'me/app',
      forked_from_project: { path_with_namespace: 'team/app' },
      permissions: { project_access: null, group_access: { access_level: 30 } },
    },
    [`GET ${team}`]: { id: 10, path_with_namespace: 'team/app' },
    [`GET ${team}/issues`]: [issue],
    [`GET ${team}/issues/1`]: issue,
    [`GET ${team}/issues/1/notes`]: [
      note(1, 'First'),
      note(2, 'added a label', { system: true }),
      note(3, 'Private', { internal: true }),
      note(4, 'Second'),
    ],
    [`GET ${team}/merge_requests`]: [{ ...request, iid: 2, source_project_id: 30 }, request],
    'POST projects/me%2Fapp/merge_requests': request,
    [`GET ${team}/merge_requests/3`]: { ...request, state: 'merged', head_pipeline: { id: 5, project_id: 20 } },
    [`PUT ${team}/merge_requests/3`]: request,
    [`GET ${team}/merge_requests/3/discussions`]: [
      { id: 'a', notes: [note(5, 'Settled', { resolved: true })] },
      { id: 'b', notes: [note(6, 'Why?', { position }), note(7, 'Yes, why?', { position })] },
    ],
    'GET projects/20/pipelines/5/jobs': [
      job(7, 'flaky', { allow_failure: true }),
      job(8, 'unit', { web_url: url }),
      job(9, 'old', { web_url: url }),
    ],
    'GET projects/20/jobs/8/trace': `${'Noise\n'.repeat(100)}Wrong\n`,
    [`GET projects/20/repository/commits/${sha}/statuses`]: [
      job(8, 'unit'),
      job(10, 'docs', { description: 'Broken', target_url: url }),
    ],
  };

  test('each call reads every page, and gives what the interface promises', async () => {
    const { results, written } = await everyCall('gitlab', answers);
    expect(results).toMatchObject(inCommon);
    expect(results.feedback).toMatchObject([
      thread,
      { kind: 'check', from: 'unit', text: `${'Noise\n'.repeat(59)}Wrong` },
      { kind: 'check', from: 'old', text: '' },
      { kind: 'check', from: 'docs', text: 'Broken' },
    ]);
    expect(written).toEqual([
      {
        source_branch: 'autodev/x',
        target_branch: 'main',
        title: 'Draft: Title',
        description: 'Body',
        target_project_id: 10,
      },
      { title: 'Draft: New', description: 'Text' },
    ]);
  });

  test.skipIf(!process.env.BELAY_GITLAB_OPENAPI)(
    'each request is as the description in BELAY_GITLAB_OPENAPI says',
    async () => {
      const faultsIn = describedBy(process.env.BELAY_GITLAB_OPENAPI, '');
      const { exchanges } = await everyCall('gitlab', answers);
      const faults = exchanges.flatMap((it) => faultsIn({ ...it, answer: undefined }));
      // Older editions leave these two calls out.
      expect(faults.filter((fault) => !/^GET \S+\/(notes|discussions) is not described/.test(fault))).toEqual([]);
      const opening = exchanges.find(({ method }) => method === 'POST');
      expect(faultsIn({ ...opening, sent: { title: 1 }, answer: undefined }).join()).toMatch(
        /source_branch is missing.*title should be/,
      );
    },
  );
});
