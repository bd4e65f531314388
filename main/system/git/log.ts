import { git } from './git.ts';

export interface LoggedCommit {
  commit: string;
  tree: string;
  parents: string[];
  subject: string;
  message: string;
  /** The variables that give another commit the same people and times. */
  identity: Record<string, string>;
}

const identityFields = {
  GIT_AUTHOR_NAME: '%an',
  GIT_AUTHOR_EMAIL: '%ae',
  GIT_AUTHOR_DATE: '%aI',
  GIT_COMMITTER_NAME: '%cn',
  GIT_COMMITTER_EMAIL: '%ce',
  GIT_COMMITTER_DATE: '%cI',
};

/** The commits that `revisions` select, newest first. */
export async function readCommits(cwd: string, revisions: string[], flags: string[] = []): Promise<LoggedCommit[]> {
  const fields = ['%H', '%T', '%P', '%s', ...Object.values(identityFields), '%B'];
  const format = [`--format=${fields.join('%n')}%x00`, '--no-commit-header', '--encoding=UTF-8'];
  const { text } = await git(cwd, ['rev-list', '--topo-order', ...format, ...flags, '--stdin'], {
    input: `${revisions.join('\n')}\n`,
  });
  return text
    .split('\0')
    .slice(0, -1)
    .map((record) => {
      const [commit = '', tree = '', parents = '', subject = '', ...rest] = record.trimStart().split('\n');
      const identity = Object.fromEntries(Object.keys(identityFields).map((name) => [name, rest.shift() ?? '']));
      return { commit, tree, parents: parents.split(' ').filter(Boolean), subject, message: rest.join('\n'), identity };
    });
}

/** Where a branch has pointed and why, newest first, as far as git remembers. */
export async function readReflog(cwd: string, branch: string): Promise<{ commit: string; why: string }[]> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', `refs/heads/${branch}`, '--'];
  const { text } = await git(cwd, args, { expect: [128] });
  return [...text.matchAll(/^([0-9a-f]+) (.*)$/gm)].map(([, commit = '', why = '']) => ({ commit, why }));
}
