import { git } from '#main/system/git/git.ts';
import { isAncestor, mergeBase, resolveRef } from '#main/system/git/refs.ts';
import { currentBranch } from '#main/system/git/repository.ts';
import { BelayError } from '#shared/errors.ts';

export interface Range {
  from: string;
  /** Those that follow `from` on the range's own line, oldest first. */
  commits: { commit: string; subject: string }[];
}

const usualBases = ['origin/HEAD', 'main', 'master', 'trunk', 'develop', 'origin/main', 'origin/master'];

/** As for a pull request, a range starts where its end left `FROM`, however far that has moved since. */
export async function resolveRange(repo: string, written: string | undefined): Promise<Range> {
  const [, start, end] = /^(.+?)\.{2,3}(.*)$/.exec(written ?? '') ?? [];
  if (written !== undefined && !start)
    throw new BelayError(
      'usage',
      `"${written}" is not a range. Write FROM..TO, such as main..HEAD, or HEAD~1..HEAD for one commit.`,
    );
  const to = await requireCommit(repo, end || 'HEAD');
  const from = start ? await mergeBase(repo, await requireCommit(repo, start), to) : await nearestBase(repo, to);
  if (!from || from === to) {
    const what = start
      ? `${written} holds no commits that follow a common one`
      : 'The current branch has no commits beyond its base';
    throw new BelayError('usage', `${what}. Name the commits to judge as FROM..TO, such as HEAD~1..HEAD.`);
  }
  const { text } = await git(repo, [
    'rev-list',
    '--first-parent',
    '--reverse',
    '--no-commit-header',
    '--format=%H %s',
    `${from}..${to}`,
  ]);
  const commits = text
    .split('\n')
    .map((line) => ({ commit: line.slice(0, to.length), subject: line.slice(to.length + 1) }));
  return { from, commits };
}

async function requireCommit(repo: string, revision: string): Promise<string> {
  const commit = await resolveRef(repo, `${revision}^{commit}`);
  if (commit) return commit;
  throw new BelayError(
    'unknown_base',
    `${repo} has no commit "${revision}". In a shallow clone, fetch more of its history first.`,
  );
}

/** The latest point at which `tip` left any of the usual base branches, the checked-out one aside. */
async function nearestBase(repo: string, tip: string): Promise<string | null> {
  const current = await currentBranch(repo);
  let nearest: string | null = null;
  for (const name of usualBases.filter((it) => it !== current)) {
    const fork = await mergeBase(repo, name, tip);
    if (fork && (!nearest || (await isAncestor(repo, nearest, fork)))) nearest = fork;
  }
  return nearest;
}
