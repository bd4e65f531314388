import { git, nulSeparated } from '#main/system/git/git.ts';
import { escapeRegExp } from '#shared/text.ts';

const secretShapes = [
  '-----BEGIN [A-Z ]*PRIVATE KEY',
  '(AKIA|ASIA)[0-9A-Z]{16}',
  'gh[pousr]_[A-Za-z0-9]{36}',
  'github_pat_[A-Za-z0-9_]{40}',
  'sk-(ant|proj|or)-[A-Za-z0-9_-]{20}',
  'sk-[A-Za-z0-9]{32}',
  '[sr]k_live_[A-Za-z0-9]{20}',
  'xox[abpr]-[A-Za-z0-9-]{20}',
  'AIza[A-Za-z0-9_-]{35}',
  'npm_[A-Za-z0-9]{36}',
].join('|');

async function pathsMatching(repo: string, from: string, to: string, flags: string[]): Promise<string[]> {
  return nulSeparated(
    (await git(repo, ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--no-textconv', ...flags, from, to]))
      .text,
  );
}

/** The files whose changed lines hold something shaped like a well-known credential. */
export function filesWithSecrets(repo: string, from: string, to: string): Promise<string[]> {
  return pathsMatching(repo, from, to, ['--diff-filter=AM', `-G${secretShapes}`]);
}

export function filesWithText(repo: string, from: string, to: string, text: string): Promise<string[]> {
  return pathsMatching(repo, from, to, ['--regexp-ignore-case', `-G${escapeRegExp(text)}`]);
}
