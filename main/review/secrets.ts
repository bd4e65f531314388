import { git, nulSeparated } from '../git/git.ts';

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

/** The files in which the number of strings shaped like a well-known credential has changed. */
export async function filesWithSecrets(repo: string, from: string, to: string): Promise<Set<string>> {
  const args = [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--no-renames',
    '--diff-filter=AM',
    '--no-textconv',
    '--pickaxe-regex',
    `-S${secretShapes}`,
    from,
    to,
  ];
  return new Set(from === to ? [] : nulSeparated((await git(repo, args)).text));
}
