import { blobPieces } from '#main/system/git/blob-pieces.ts';
import { git } from '#main/system/git/git.ts';
import { decodePath } from '#main/system/git/objects.ts';
import { projectSecrets } from '#main/system/secrets/granted.ts';
import { SecretFinder } from '#main/system/secrets/redact.ts';
import type { Attention } from '#shared/api/review.ts';
import { limits } from '#shared/limits.ts';
import { shortHash } from '#shared/text.ts';

/** A likely secret that a commit adds. It never holds the value. */
export interface FoundSecret {
  commit: string;
  /** Absent for one in the commit's message. */
  path?: string;
  /** Such as "a credential (github)" or "the value of API_KEY in .env". */
  what: string;
  /** The last of the commits still has it at `path`, so the net diff shows it. */
  remains: boolean;
}

interface Version {
  commit: string;
  path: string;
  hash: string;
  /** The file as each parent has it. */
  before: string[];
}

/** Each match in a text, and the words for it. */
type Matches = Map<string, string>;
type Search = (path: string, raw: string, into: Matches) => Promise<void>;

const mostMatchesInFile = 1000;

/**
 * Searches every commit that `revisions` selects, as `git rev-list` takes them: `[tip, `^${base}`]`, or with
 * `--no-walk` first, a list of commits from the oldest. What a file already held is not that commit's doing.
 */
export async function findSecrets(repo: string, revisions: readonly string[]): Promise<FoundSecret[]> {
  const order = revisions[0] === '--no-walk' ? ['--no-walk=unsorted'] : ['--topo-order', '--reverse'];
  const { text } = await git(repo, ['rev-list', ...order, '--stdin'], {
    input: `${revisions.filter((it) => it !== '--no-walk').join('\n')}\n`,
  });
  const commits = text.split('\n').filter(Boolean);
  if (commits.length === 0) return [];
  const [search, versions] = await Promise.all([searchFor(repo), versionsIn(repo, commits)]);
  const pathOf = new Map(versions.map(({ hash, path }) => [hash, path]));
  const inNew = await searchObjects(repo, new Map([...commits.map((it) => [it, ''] as const), ...pathOf]), search);
  const suspects = versions.filter(({ hash }) => inNew.has(hash));
  const older = suspects.flatMap(({ before, path }) => before.map((hash) => [hash, path] as const));
  const inOld = await searchObjects(repo, new Map(older), search);
  const latest = new Map(versions.map(({ path, hash }) => [path, hash]));
  const found = [
    ...suspects.flatMap(({ commit, path, hash, before }) =>
      [...(inNew.get(hash) ?? [])]
        .filter(([match]) => !before.some((old) => inOld.get(old)?.has(match)))
        .map(([match, what]) => ({ commit, path, what, remains: !!inNew.get(latest.get(path) ?? '')?.has(match) })),
    ),
    ...commits.flatMap((commit) =>
      [...(inNew.get(commit)?.values() ?? [])].map((what) => ({ commit, what, remains: false })),
    ),
  ];
  const seen = new Set<string>();
  return found.filter((it) => {
    const key = JSON.stringify({ ...it, what: '' });
    return !seen.has(key) && seen.add(key);
  });
}

export function pathsWithSecrets(found: readonly FoundSecret[]): string[] {
  return [...new Set(found.flatMap(({ path }) => path ?? []))];
}

export function secretWords({ commit, path, what, remains }: FoundSecret): string {
  const where = `${path ?? 'The message'} in commit ${shortHash(commit)} holds ${what}.`;
  return remains ? where : `${where} The diff does not show it, but a merge keeps it in the history unless you squash.`;
}

/** Entries for the secrets that no file's diff shows. */
export function secretsInHistory(found: readonly FoundSecret[]): Attention[] {
  const about = { task: '', title: 'The whole branch', proof: null, note: null, kind: 'secret' } as const;
  return found
    .filter(({ remains }) => !remains)
    .slice(0, limits.doubts)
    .map((it) => ({ ...about, commit: it.commit, path: it.path, text: secretWords(it) }));
}

async function searchFor(repo: string): Promise<Search> {
  const { scanText } = await import('#main/system/secrets/scanner.ts');
  const granted = new SecretFinder(projectSecrets(repo));
  return async (path, raw, into) => {
    for (const { name, value } of granted.find(raw)) into.set(value.toString(), `the value of ${name}`);
    for (const { kind, text } of await scanText(path, raw))
      // A copy, since a slice would keep its whole piece in memory.
      if (into.size < mostMatchesInFile && !into.has(text))
        into.set(Buffer.from(text).toString(), `what looks like a credential (${kind})`);
  };
}

/** `objects` maps hashes to their paths. The result has only those with a match. */
async function searchObjects(
  repo: string,
  objects: Map<string, string>,
  search: Search,
): Promise<Map<string, Matches>> {
  const found = new Map<string, Matches>();
  for await (const { hash, raw } of blobPieces(repo, [...objects.keys()].filter(exists))) {
    const matches = found.get(hash) ?? new Map<string, string>();
    await search(objects.get(hash) ?? '', raw, matches);
    if (matches.size > 0) found.set(hash, matches);
  }
  return found;
}

const exists = (hash: string): boolean => !/^0+$/.test(hash);

/** Each file that each commit changes. For a merge, those that differ from all its parents. */
async function versionsIn(repo: string, commits: string[]): Promise<Version[]> {
  const flags = ['-r', '-z', '--raw', '-c', '--root', '--no-renames', '--no-abbrev', '--always', '--stdin'];
  const { stdout } = await git(repo, ['diff-tree', ...flags], { input: `${commits.join('\n')}\n` });
  const fields = stdout.toString('latin1').split('\0');
  const versions: Version[] = [];
  for (let at = 0, commit = ''; at < fields.length; at++) {
    const field = fields[at] ?? '';
    const hashes = field.split(' ').filter((word) => word.length >= 40);
    if (field.startsWith(':'))
      versions.push({ commit, path: decodePath(fields[++at] ?? ''), hash: hashes.pop() ?? '', before: hashes });
    else commit = field;
  }
  return versions;
}
