import { campaignRef } from '#main/engine/director/commits.ts';
import { isAncestor, mergeBase } from '#main/system/git/refs.ts';
import type { PlanRequest } from '#shared/api/forge.ts';
import { BelayError } from '#shared/errors.ts';
import type { Destination } from '#shared/forge/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { findBase } from '../branch/target.ts';
import { connect, type Session } from '../forge/connect.ts';
import { sameRepository } from '../forge/forge.ts';
import { findRoute, readRemotes, type Endpoint } from '../forge/remotes.ts';
import { knownSites, siteAt } from '../forge/sites.ts';
import { Transport } from './transport.ts';

/** A campaign's place on a forge, with both branches freshly fetched. */
export interface Link {
  session: Session;
  destination: Destination;
  /** To the repository that is pushed to. */
  transport: Transport;
  baseTip: string;
  /** Null if the branch is not on the forge. */
  tip: string | null;
  choices: { remotes: string[]; repos: string[] };
}

export const sessionFor = ({ forge }: Destination, signal: AbortSignal): Promise<Session> =>
  connect(siteAt(forge, knownSites()), signal);

/** For a pull request that is open. */
export async function recordedLink(state: CampaignState, session: Session, destination: Destination): Promise<Link> {
  const { repo } = state.start;
  const ends = (await readRemotes(repo)).flatMap(({ name, push }) =>
    push?.site.url === destination.forge ? { name, ...push } : [],
  );
  const named = ends.find(({ name }) => name === destination.remote);
  // A repository that was renamed on the forge keeps its old path in the remote.
  const push =
    ends.find(({ path }) => sameRepository(path, destination.head)) ??
    (named && sameRepository((await session.forge.repository(named.path)).path, destination.head) ? named : undefined);
  if (!push)
    throw new BelayError(
      'wrong_state',
      `No remote of ${repo} leads to ${destination.head}, where the pull request’s branch is. Add it again with \`git remote add\`.`,
    );
  return { ...(await fetched(state, session, destination, push)), choices: { remotes: [], repos: [] } };
}

/** For a new pull request. */
export async function newLink(
  state: CampaignState,
  wanted: Omit<PlanRequest, 'id'>,
  signal: AbortSignal,
): Promise<Link> {
  const { repo, branch: own, id, base: started } = state.start;
  // Once a push has arrived somewhere, the next call goes the same way unless it is told otherwise.
  const { destination: last, shared } = state.forge;
  const goesOn = !wanted.remote && shared && (await readRemotes(repo)).some(({ name }) => name === last?.remote);
  const earlier = goesOn ? last : null;
  const local = (await findBase(state))?.branch ?? started;
  const request = { base: local, remote: wanted.remote ?? earlier?.remote, to: wanted.to ?? earlier?.repo };
  const { session, push, remotes, repos, ...route } = await findRoute(repo, request, signal);
  const base = wanted.into ?? earlier?.base ?? local;
  // Two people who run the same track get the same name.
  for (const branch of new Set([earlier?.branch ?? own, `${own}-${id.slice(-6)}`])) {
    const link = await fetched(state, session, { forge: session.site.url, ...route, branch, base }, push);
    if (branch !== base && (await isOwn(state, link.tip))) return { ...link, choices: { remotes, repos } };
  }
  throw new BelayError(
    'forge',
    `${route.head} has a branch ${own} with other people’s commits, and Belay’s second name for it is taken too. Delete one there, or push to another remote.`,
  );
}

async function isOwn({ start, commits, forge, head }: CampaignState, tip: string | null): Promise<boolean> {
  if (tip === null) return true;
  const fork = await mergeBase(start.repo, head.commit, tip);
  if (commits.some(({ commit }) => commit === fork)) return true;
  for (const { commit } of forge.pushes) if (await isAncestor(start.repo, commit, tip)) return true;
  return false;
}

async function fetched(
  state: CampaignState,
  session: Session,
  destination: Destination,
  push: Endpoint,
): Promise<Omit<Link, 'choices'>> {
  const { repo } = state.start;
  const { base, branch } = destination;
  const transport = new Transport(repo, session, push.url);
  const target = new Transport(repo, session, await urlOfTarget(repo, destination, push));
  const baseTip = await target.fetch(base, campaignRef(state, 'forge/base'));
  if (!baseTip)
    throw new BelayError(
      'unknown_base',
      `${destination.repo} on ${session.site.host} has no branch "${base}". Push it there, or choose another branch for the pull request.`,
    );
  const tip = await transport.fetch(branch, campaignRef(state, 'forge/branch'));
  return { session, destination, transport, baseTip, tip };
}

/** A fork's parent may have no remote. It is then reached in the same way as the fork. */
async function urlOfTarget(repo: string, { forge, head, repo: target }: Destination, push: Endpoint): Promise<string> {
  if (head === target) return push.url;
  const known = (await readRemotes(repo)).find(
    ({ fetch }) => fetch?.site.url === forge && sameRepository(target, fetch.path),
  );
  const at = push.url.lastIndexOf(push.path);
  return known?.fetch?.url ?? (at === -1 ? `${forge}/${target}.git` : `${push.url.slice(0, at)}${target}.git`);
}
