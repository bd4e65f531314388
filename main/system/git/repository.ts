import { realpathSync, statSync } from 'node:fs';
import { advise, byDoor } from '#shared/advice.ts';
import { BelayError } from '#shared/errors.ts';
import { fromLaunchDirectory } from '../platform/launch-directory.ts';
import { git } from './git.ts';
import { resolveRef } from './refs.ts';

/** The top folder of the checkout that holds `folder`. */
export async function findRepository(folder: string): Promise<string> {
  const path = fromLaunchDirectory(folder);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new BelayError('not_a_repository', `${path} is not a folder. Choose the folder of a git repository.`);
  }
  const top = await git(path, ['rev-parse', '--show-toplevel'], { expect: [128], unknownFolder: true });
  if (top.exitCode === 0) return realpathSync(top.text);
  const message = /not a git repository/.test(top.stderr)
    ? advise`${path} is not in a git repository. Run \`git init\` and commit there, or choose another folder${byDoor(' with --repo', '', { to: 'folder' })}.`
    : `${path} cannot be used as a git checkout. ${top.stderr}`;
  throw new BelayError('not_a_repository', message);
}

export async function currentBranch(repo: string): Promise<string | null> {
  const { text } = await git(repo, ['symbolic-ref', '--quiet', 'HEAD'], { expect: [1] });
  return text.replace(/^refs\/heads\//, '') || null;
}

export interface Base {
  branch: string;
  commit: string;
}

/** The branch that was asked for, or else the one checked out. */
export async function resolveBase(repo: string, wanted?: string): Promise<Base> {
  const branch = wanted ?? (await currentBranch(repo));
  if (branch === null) {
    throw new BelayError(
      'unknown_base',
      advise`${repo} has a detached HEAD. Check out a branch${byDoor(', or name one with --base', '')}.`,
    );
  }
  const commit = await resolveRef(repo, `refs/heads/${branch}`);
  if (commit) return { branch, commit };
  throw wanted === undefined
    ? new BelayError(
        'no_commits',
        `${repo} has no commits yet. Make a first commit, even an empty one: git commit --allow-empty -m "Start"`,
      )
    : new BelayError(
        'unknown_base',
        `${repo} has no branch "${branch}". \`git branch\` lists the ones that --base takes.`,
      );
}

/** Variables that give a commit the user's identity, or Belay's where git has none. */
export async function commitIdentity(repo: string): Promise<Record<string, string>> {
  const { text } = await git(repo, ['var', 'GIT_COMMITTER_IDENT'], { expect: [128] });
  const [, name = 'Belay', email = 'belay@localhost'] = /^(.+) <(.*)>/.exec(text) ?? [];
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}
