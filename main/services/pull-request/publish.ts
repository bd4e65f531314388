import { isDeepStrictEqual } from 'node:util';
import { largeFilesIn, requireLargeFiles } from '#main/system/git/lfs.ts';
import { mergeTree } from '#main/system/git/merge-tree.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import type { PlanRequest, PublishRequest, PullRequestPlan } from '#shared/api/forge.ts';
import type { CommitLine } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { isClosed, statusOfWork } from '#shared/ledger/merges.ts';
import { isUnfinished, type CampaignState } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import { pullRequestWords } from '#shared/wording/forge.ts';
import { fetchBranch, fetchLargeFiles } from '../branch/fetch.ts';
import { takeHandCommits } from '../branch/hand-commits.ts';
import { reconcileMerge } from '../delivery/reconcile.ts';
import { sameRepository, type PullRequest } from '../forge/forge.ts';
import { ForgeError } from '../forge/http.ts';
import { tokenRemedy } from '../forge/token.ts';
import { openIdle } from '../runner/control.ts';
import { commitWords, objectionsTo, outgoingCommits } from './checks.ts';
import { newLink, recordedLink, sessionFor, type Link } from './link.ts';
import { recordStanding } from './standing.ts';
import { requireNobodyOverwritten, takePushedCommits } from './take-commits.ts';
import { readTemplate } from './template.ts';
import { pullRequestText } from './text.ts';

interface Prepared {
  link: Link;
  /** The pull request to update. */
  open: PullRequest | undefined;
  plan: PullRequestPlan;
  revisions: string[];
}

export async function planPullRequest(
  files: CampaignFiles,
  request: Omit<PlanRequest, 'id'>,
  signal: AbortSignal,
): Promise<PullRequestPlan> {
  // The page may ask again before the last answer has come.
  using ledger = await openIdle(files, 15_000);
  const prepared = await prepare(ledger, request, signal);
  if (prepared) return prepared.plan;
  throw new BelayError('wrong_state', 'Its pull request was merged, so there is nothing more to push.');
}

/** Pushes the campaign's branch, and opens its pull request or updates it. Every step can be repeated. */
export async function publish(
  files: CampaignFiles,
  request: Omit<PublishRequest, 'id'>,
  signal: AbortSignal,
): Promise<void> {
  using ledger = await openIdle(files);
  const prepared = await prepare(ledger, request, signal);
  if (!prepared) return;
  const { link, open, plan, revisions } = prepared;
  requireConsent(plan, request);
  const { destination, transport, tip, session } = link;
  const { commit, body } = plan;
  if (!open || tip !== commit)
    ledger.append({ type: 'push_intended', destination, commit, over: tip, override: request.override ?? null });
  if (tip !== commit) {
    await transport.pushLargeFiles(await largeFilesIn(ledger.state.start.repo, revisions));
    await transport.push(commit, destination.branch, tip);
    ledger.append({ type: 'branch_shared', commit });
  }
  if (!open) return recordStanding(ledger, await openDraft(link, { title: request.title ?? plan.title, body }));
  // It was found and not opened here: by a call that was cut off, or by a person.
  if (!isDeepStrictEqual(ledger.state.forge.destination, destination))
    ledger.append({ type: 'push_intended', destination, commit, over: commit, override: null });
  await recordStanding(ledger, open);
  if (body !== open.body || request.title)
    await session.forge.edit(destination.repo, open.number, { title: request.title, body });
}

/** The forge may have opened it, and only its answer been lost. */
async function openDraft(
  { session: { forge }, destination }: Link,
  text: { title: string; body: string },
): Promise<PullRequest> {
  try {
    return await forge.openDraft(destination, text);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    const found = await forge.findOpen(destination).catch(() => undefined);
    if (found) return found;
    throw new BelayError(
      'forge',
      `${destination.branch} was pushed, but its pull request was not opened. ${error.message}`,
    );
  }
}

/** Null if the pull request turns out to have been merged, and the campaign with it. */
async function prepare(
  ledger: Ledger,
  request: Omit<PlanRequest, 'id'>,
  signal: AbortSignal,
): Promise<Prepared | null> {
  const { state, files } = ledger;
  const { repo } = state.start;
  await reconcileMerge(ledger);
  const current = await currentPullRequest(ledger, signal);
  if (state.forge.landed) return null;
  requirePublishable(state);
  await takeHandCommits(ledger);
  await fetchBranch(state, files);
  if (current) requireSameWay(current.link, request);
  const link = current?.link ?? (await newLink(state, request, signal));
  const { session, destination, baseTip } = link;
  if (!session.token)
    throw new BelayError('forge', `Belay has no token for ${session.site.host}. ${tokenRemedy(session.site)}`);
  const open = current?.open ?? (link.tip ? await session.forge.findOpen(destination) : undefined);
  await takePushedCommits(ledger, link);
  await requireNobodyOverwritten(state, link);

  const { commit, tree } = state.head;
  const outgoing = await outgoingCommits(state, link);
  await fetchLargeFiles(state, files, [commit]);
  await requireLargeFiles(repo, link.tip ?? state.baseCommit, tree);
  const around = open?.body ?? (await readTemplate(repo, baseTip, session.site.kind));
  const [objections, { conflicts }, text] = await Promise.all([
    objectionsTo(state, outgoing),
    mergeTree(repo, baseTip, commit),
    pullRequestText(state, { destination, around, bodyBytes: session.forge.bodyBytes }),
  ]);
  const line = ({ commit, subject }: CommitLine): CommitLine => ({ commit, subject });
  const plan = {
    destination,
    pull_request: open ? { url: open.url, number: open.number, state: open.state } : state.forge.pullRequest,
    commit,
    commits: outgoing.own.map(line),
    base_commits: outgoing.underneath.map(line),
    objections,
    conflicts,
    ...text,
    ...link.choices,
  };
  return { link, open, plan, revisions: outgoing.revisions };
}

/** Null unless the campaign has one that is still open. */
async function currentPullRequest(
  ledger: Ledger,
  signal: AbortSignal,
): Promise<{ open: PullRequest; link: Link } | null> {
  const { destination, pullRequest } = ledger.state.forge;
  if (!destination || !pullRequest || pullRequest.state === 'merged') return null;
  const session = await sessionFor(destination, signal);
  const open = await session.forge.pullRequest(destination.repo, pullRequest.number);
  await recordStanding(ledger, open);
  return open.state === 'open' ? { open, link: await recordedLink(ledger.state, session, destination) } : null;
}

function requirePublishable(state: CampaignState): void {
  const { start, commits } = state;
  const { status } = isClosed(state) ? state : statusOfWork(state);
  // The lease is ours, so a ledger that says `running` has lost its runner.
  if (status !== 'ready' && !isUnfinished(status))
    throw new BelayError(
      'wrong_state',
      `${start.id} cannot have a pull request, because its status is "${statusWords[status].toLowerCase()}".`,
    );
  if (commits.length === 0)
    throw new BelayError('not_green', `${start.branch} has no commits, so there is nothing to push.`);
}

function requireSameWay({ destination: { remote, repo, base } }: Link, wanted: Omit<PlanRequest, 'id'>): void {
  if ((wanted.remote ?? remote) === remote && sameRepository(wanted.to ?? repo, repo) && (wanted.into ?? base) === base)
    return;
  throw new BelayError(
    'usage',
    `Its pull request is open already, from ${remote} for ${base} in ${repo}. Close that first to open one elsewhere.`,
  );
}

function requireConsent(
  plan: PullRequestPlan,
  { shown, again, withBaseCommits, override }: Omit<PublishRequest, 'id'>,
): void {
  const { commit, destination, pull_request, base_commits, objections } = plan;
  if (shown && !isDeepStrictEqual(shown, { commit, destination }))
    throw new BelayError(
      'wrong_state',
      'The branch, or where it would go, has changed since you were shown it. Nothing was pushed. Look again.',
    );
  if (pull_request?.state === 'closed' && !again)
    throw new BelayError(
      'pull_request_closed',
      `${pullRequestWords(pull_request)} Nothing was pushed. Reopen it at ${pull_request.url}, or open another.`,
    );
  if (base_commits.length > 0 && !withBaseCommits)
    throw new BelayError(
      'unpushed_base',
      `The branch stands on ${plural(base_commits.length, 'commit')} of yours that ${destination.base} in ${destination.repo} does not have: ${commitWords(base_commits)}. Nothing was pushed. Push those first, or make them part of the pull request.`,
    );
  if (objections.length > 0 && !override)
    throw new BelayError(
      'unsafe_to_push',
      `Nothing was pushed, since a push cannot be taken back.\n${objections.join('\n')}`,
    );
}
