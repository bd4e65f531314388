import { currentBranch } from '#main/system/git/repository.ts';
import type { IssueList } from '#shared/api/forge.ts';
import { BelayError } from '#shared/errors.ts';
import type { IssueLink } from '#shared/forge/rows.ts';
import { keepStart, oneLine } from '#shared/text.ts';
import { connect, type Session } from './connect.ts';
import type { Issue } from './forge.ts';
import { findRoute } from './remotes.ts';
import { addressOf, isRepositoryPath, knownSites, unknownForge } from './sites.ts';
import { visibleText, webLink } from './untrusted.ts';

export async function listIssues(repo: string, signal: AbortSignal): Promise<IssueList> {
  const { session, repo: path } = await findRoute(repo, { base: await currentBranch(repo) }, signal);
  const issues = await session.forge.openIssues(path);
  return {
    repository: `${session.site.host}/${path}`,
    issues: issues.map(({ number, title, url }) => ({ number, title: oneLine(visibleText(title)), url: webLink(url) })),
  };
}

/** `wanted` is a number, with or without `#`, or the address of an issue's page. */
export async function readIssue(
  repo: string,
  wanted: string,
  signal: AbortSignal,
): Promise<{ issue: Issue; link: IssueLink }> {
  const { session, path, number } = await locate(repo, wanted, signal);
  const issue = await session.forge.issue(path, number);
  if (issue.isPullRequest) throw new BelayError('usage', `#${number} of ${path} is a pull request. Give an issue.`);
  const forge = session.site.url;
  // Made here and not taken from the answer, since starting again reads the issue from this address.
  const url = `${forge}/${path}/${session.site.kind === 'gitlab' ? '-/' : ''}issues/${number}`;
  return { issue, link: { forge, repo: path, number, url, title: oneLine(visibleText(issue.title)) } };
}

async function locate(
  repo: string,
  wanted: string,
  signal: AbortSignal,
): Promise<{ session: Session; path: string; number: number }> {
  const digits = /^#?(\d{1,9})$/.exec(wanted)?.[1];
  if (digits) {
    const { session, repo: path } = await findRoute(repo, { base: await currentBranch(repo) }, signal);
    return { session, path, number: Number(digits) };
  }
  const isUrl = /^https?:\/\//i.test(wanted) && URL.canParse(wanted);
  const address = isUrl ? addressOf(wanted, knownSites()) : null;
  if (isUrl && !address) throw unknownForge(wanted);
  const [, path = '', number] = /^(.+?)(?:\/-)?\/(?:issues|work_items)\/(\d{1,9})$/.exec(address?.path ?? '') ?? [];
  if (!address || !isRepositoryPath({ site: address.site, path }))
    throw new BelayError(
      'usage',
      `"${keepStart(wanted.replace(/\/\/[^/]*@/, '//'), 200)}" is neither an issue’s number nor the address of its page.`,
    );
  const session = await connect(address.site, signal);
  return { session, path: (await session.forge.repository(path)).path, number: Number(number) };
}
