import { git } from '#main/system/git/git.ts';
import { BelayError } from '#shared/errors.ts';
import { listSome } from '#shared/text.ts';
import { connect, type Session } from './connect.ts';
import { sameRepository } from './forge.ts';
import { addressOf, isRepositoryPath, knownSites, parseUrl, unknownForge, type Address } from './sites.ts';

/** One direction of a git remote: its URL, and the repository that this is on a known forge. */
export interface Endpoint extends Address {
  url: string;
}

export interface Remote {
  name: string;
  fetch: Endpoint | null;
  push: Endpoint | null;
  url: string;
}

async function setting(repo: string, key: string): Promise<string> {
  return (await git(repo, ['config', '--get-all', key], { expect: [1] })).text.split('\n')[0] ?? '';
}

export async function readRemotes(repo: string): Promise<Remote[]> {
  const sites = knownSites();
  const names = (await git(repo, ['remote'])).text.split('\n').filter(Boolean);
  return Promise.all(
    names.map(async (name) => {
      const [written, writtenForPush, fetch, push] = await Promise.all([
        setting(repo, `remote.${name}.url`),
        setting(repo, `remote.${name}.pushurl`),
        git(repo, ['remote', 'get-url', '--', name]),
        git(repo, ['remote', 'get-url', '--push', '--', name]),
      ]);
      // `insteadOf` may expand a short name to a forge's address, or turn that address into a mirror's.
      const endpoint = (url: string, original: string): Endpoint | null => {
        const address = addressOf(url, sites) ?? addressOf(original, sites);
        return address && isRepositoryPath(address) ? { ...address, url } : null;
      };
      return {
        name,
        url: push.text,
        fetch: endpoint(fetch.text, written),
        push: endpoint(push.text, writtenForPush || written),
      };
    }),
  );
}

/** The remotes in the order in which they are likely to be meant: by the names given, then as git lists them. */
function preferring(remotes: Remote[], names: string[]): Remote[] {
  return [...new Set([...names.flatMap((name) => remotes.filter((it) => it.name === name)), ...remotes])];
}

function noForge(repo: string, remotes: Remote[]): BelayError {
  const elsewhere = remotes.find(({ url }) => parseUrl(url));
  if (elsewhere && !addressOf(elsewhere.url, knownSites())) return unknownForge(elsewhere.url);
  return new BelayError(
    'usage',
    `${repo} has no remote that is a repository on a forge. Add one with \`git remote add origin URL\`.`,
  );
}

/** Where a repository's work goes: the remote to push to, and the repository that takes pull requests and has the issues. */
export interface Route {
  session: Session;
  remote: string;
  push: Endpoint;
  head: string;
  repo: string;
  /** The other choices. */
  remotes: string[];
  repos: string[];
}

export interface Wanted {
  /** The branch whose settings say where it is pushed to and pulled from. */
  base: string | null;
  remote?: string;
  to?: string;
}

export async function findRoute(repo: string, { base, remote, to }: Wanted, signal: AbortSignal): Promise<Route> {
  const [all, ...settings] = await Promise.all([
    readRemotes(repo),
    ...[`branch.${base}.pushRemote`, 'remote.pushDefault', `branch.${base}.remote`].map((key) => setting(repo, key)),
  ]);
  const [pushRemote = '', pushDefault = '', tracked = ''] = settings;
  const chosen = remote ?? all.find(({ name }) => name === (pushRemote || pushDefault))?.name;
  const ordered = preferring(all, [chosen ?? '', 'origin', tracked]);
  if (chosen !== undefined && ordered[0]?.name !== chosen)
    throw new BelayError(
      'usage',
      `${repo} has no remote "${chosen}". Its remotes are: ${listSome(all.map(({ name }) => name)) || 'none'}.`,
    );
  // Work must not go to some other remote just because the usual one is on a forge that Belay has not been told of.
  const [first] = ordered;
  if (!first?.push) throw noForge(repo, first ? [first] : []);

  const session = await connect(first.push.site, signal);
  const onSite = (it: Endpoint | null): it is Endpoint => it?.site.url === session.site.url;
  const candidates = ordered.flatMap(({ name, push }) => (onSite(push) ? { name, push } : []));
  const usual = { name: first.name, push: first.push, found: await session.forge.repository(first.push.path) };
  let head = usual;
  // Someone who cloned a project and then forked it can push only to their fork.
  for (const { name, push } of chosen === undefined && !usual.found.mayPush ? candidates.slice(1) : []) {
    const found = await session.forge.repository(push.path);
    if (!found.mayPush) continue;
    head = { name, push, found };
    break;
  }

  const { path, parent } = head.found;
  const fetchedFrom = (name: string): string[] =>
    all.flatMap((it) =>
      it.name === name && onSite(it.fetch) && it.fetch.path !== head.push.path ? it.fetch.path : [],
    );
  const likely = [...['upstream', tracked, head.name].flatMap(fetchedFrom), parent ?? [], path].flat();
  const target = to ?? likely[0] ?? path;
  if (!isRepositoryPath({ site: session.site, path: target }))
    throw new BelayError('usage', `"${target}" is not the path of a repository, such as owner/name.`);
  const found = sameRepository(target, path) ? path : (await session.forge.repository(target)).path;
  return {
    session,
    remote: head.name,
    push: head.push,
    head: path,
    repo: found,
    remotes: ordered.flatMap(({ name, push }) => (push ? name : [])),
    repos: [...new Set([found, ...likely.filter((it) => !sameRepository(it, target))])],
  };
}
