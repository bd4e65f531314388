import { git, nulSeparated } from '#main/system/git/git.ts';
import { escapeRegExp } from '#shared/text.ts';

/** The files whose changed lines hold a text, in any letter case. */
export async function filesWithText(repo: string, from: string, to: string, text: string): Promise<string[]> {
  const flags = ['-r', '-z', '--name-only', '--no-renames', '--no-textconv', '--regexp-ignore-case'];
  return nulSeparated((await git(repo, ['diff-tree', ...flags, `-G${escapeRegExp(text)}`, from, to])).text);
}
