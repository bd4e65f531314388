import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, posix, resolve } from 'node:path';
import { isFile } from '../files/folders.ts';
import { withoutBom } from '../files/user-text.ts';
import { isInside } from '../platform/folders.ts';
import { gitPaths } from './checkout.ts';
import { git, nulSeparated } from './git.ts';
import { readBlobs } from './objects.ts';

// Git reads ignore rules and attributes from a work tree. To ask what the user's git would say on another tree, that
// tree's rule files alone are laid out in a folder, and their git directory is pointed at it.

/** The text of the user's global ignore file, then of the repository's `info/exclude`, which outranks it. */
export async function personalIgnoreRules(repo: string): Promise<string> {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
  const [{ commonDir }, { text }] = await Promise.all([
    gitPaths(repo),
    git(repo, ['config', '--type=path', `--default=${usual}`, '--get', 'core.excludesFile']),
  ]);
  return [resolve(repo, text), join(commonDir, 'info', 'exclude')]
    .filter(isFile)
    .map((path) => `${withoutBom(readFileSync(path, 'utf8'))}\n`)
    .join('');
}

/** The filters that the user's git may not do without. */
export async function requiredFilters(repo: string): Promise<string[]> {
  const { text } = await git(repo, ['config', '-z', '--list']);
  const settings = nulSeparated(text).flatMap((it) => {
    const [, name, value = 'true'] = /^filter\.(.+)\.required(?:\n(.*))?$/.exec(it) ?? [];
    return name ? [[name, !/^(false|no|off|0|)$/i.test(value)] as const] : [];
  });
  return [...new Map(settings)].flatMap(([name, required]) => (required ? name : []));
}

/** A tree in some git directory, to be judged with the settings of the user's repository. */
export interface RulesOf {
  repo: string;
  gitDir: string;
  tree: string;
}

/** Those of `paths` that would be ignored if they were untracked, and whether a .gitignore is what says so. */
export async function ignoredAmong(
  rules: RulesOf,
  paths: readonly string[],
): Promise<Map<string, { byProject: boolean }>> {
  const fields = await ask(rules, '.gitignore', ['check-ignore', '--no-index', '--verbose', '--non-matching'], paths);
  return new Map(
    paths.flatMap((path, index) => {
      const [source = '', , pattern = ''] = fields.slice(index * 4, index * 4 + 4);
      // A global ignore file may have the same name, but git gives its whole path.
      const byProject = posix.basename(source) === '.gitignore' && resolve(source) !== source;
      return pattern && !pattern.startsWith('!') ? [[path, { byProject }] as const] : [];
    }),
  );
}

/** The filter of each of `paths`, in their order. */
export async function filtersOf(rules: RulesOf, paths: readonly string[]): Promise<string[]> {
  const fields = await ask(rules, '.gitattributes', ['check-attr', 'filter'], paths);
  return paths.map((_, index) => fields[index * 3 + 2] ?? '');
}

async function ask(rules: RulesOf, name: string, command: string[], paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const folder = mkdtempSync(join(tmpdir(), 'belay-rules-'));
  try {
    const top = join(folder, 'tree');
    mkdirSync(top);
    const [{ commonDir }] = await Promise.all([gitPaths(rules.repo), layOut(rules, name, top)]);
    const env = { GIT_DIR: commonDir, GIT_WORK_TREE: top, GIT_INDEX_FILE: join(folder, 'index') };
    // The ./ keeps a name that starts with a colon from being read as a pathspec's magic.
    const input = paths.map((path) => `./${path}\0`).join('');
    return (await git(top, [...command, '-z', '--stdin'], { env, input, expect: [1] })).text.split('\0');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function layOut({ gitDir, tree }: RulesOf, name: string, top: string): Promise<void> {
  const { text } = await git(gitDir, ['ls-tree', '-r', '-z', '--full-tree', tree]);
  const files = nulSeparated(text).flatMap((entry) => {
    const [, hash, path] = (entry.endsWith(name) && /^100\d+ blob (\w+)\t(.*)$/s.exec(entry)) || [];
    return hash && path && posix.basename(path) === name && isInside(top, join(top, path)) ? { hash, path } : [];
  });
  const contents = await readBlobs(
    gitDir,
    files.map(({ hash }) => hash),
  );
  files.forEach(({ path }, index) => {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), contents[index] ?? '');
  });
}
