import { git } from './git.ts';

export interface BranchHistory {
  tip: string;
  /** Those of the commits asked about that are in the branch's history. */
  contains: Set<string>;
}

/** Looks for any number of commits, given as full hashes, with two git commands. Null if there is no such branch. */
export async function searchHistory(cwd: string, branch: string, commits: string[]): Promise<BranchHistory | null> {
  const ask = async (args: string[], lines: string[]): Promise<string[]> =>
    (await git(cwd, args, { input: `${lines.join('\n')}\n` })).text.split('\n');
  const isHash = (line: string): boolean => /^[0-9a-f]+$/.test(line);
  const [tip = '', ...found] = await ask(
    ['cat-file', '--batch-check=%(objectname)'],
    [`refs/heads/${branch}`, ...commits],
  );
  if (!isHash(tip)) return null;
  const present = found.filter(isHash);
  const outside = new Set(await ask(['rev-list', '--stdin'], [`^${tip}`, ...present]));
  return { tip, contains: new Set(present.filter((commit) => !outside.has(commit))) };
}
