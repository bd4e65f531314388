import { git, nulSeparated } from './git.ts';

const grep = ['grep', '--no-color', '--no-line-number', '--no-column', '--no-recurse-submodules', '--no-textconv'];

/** Every attribute that the tree's `.gitattributes` files give to any path, as written: `text`, `filter=lfs`. */
export async function attributesIn(cwd: string, tree: string): Promise<string[]> {
  const args = [...grep, '-h', '--text', '-E', '-e', '^[^#]', tree, '--', ':(glob,top)**/.gitattributes'];
  const { text } = await git(cwd, args, { expect: [1] });
  return [...new Set(text.split('\n').flatMap((line) => line.trim().split(/\s+/).slice(1)))];
}

/** The text files that were committed with a carriage return in them. */
export function filesWithCarriageReturns(cwd: string, tree: string): Promise<string[]> {
  return filesContaining(cwd, tree, ['\r']);
}

/** The text files of a tree that hold any of `texts`. */
export async function filesContaining(cwd: string, tree: string, texts: readonly string[]): Promise<string[]> {
  const patterns = texts.flatMap((it) => ['-e', it]);
  const { text } = await git(cwd, [...grep, '-l', '-z', '-I', '-F', ...patterns, tree], { expect: [1] });
  return nulSeparated(text).map((name) => name.slice(tree.length + 1));
}

/** As `filesContaining`, for one line that other processes must not see among git's arguments. */
export async function treeHolds(cwd: string, tree: string, line: string): Promise<boolean> {
  const { exitCode } = await git(cwd, [...grep, '-l', '-F', '-f', '-', tree], { input: `${line}\n`, expect: [1] });
  return exitCode === 0;
}

/** A pattern for an ignore or attributes file that matches this one path. */
export function exactPattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&')}`;
}
