import { pathMatcher } from '#main/runtime/gates/path-matcher.ts';
import { sample } from '#main/runtime/gates/sample.ts';
import { leafOf } from '#main/runtime/syntax/leave-out.ts';
import { numbered, type WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import { plural } from '#shared/text.ts';
import { isCode } from './sides.ts';
import type { Submission } from './submission.ts';

const mostNamed = 10;
const mostFilesRead = 30;

/** A doubt for each test, at the test's line where that can be found. One that is gone is placed at its old file. */
export async function about(
  git: WorkspaceGit,
  { before, after, settings }: Submission,
  kind: Doubt['kind'],
  names: readonly string[],
  what: string,
): Promise<Doubt[]> {
  const isTest = pathMatcher(settings.test_files);
  const placeIn = async (tree: string, name: string): Promise<Pick<Doubt, 'path' | 'line'> | undefined> => {
    const leaf = leafOf(name);
    const found = leaf ? await git.search(tree, [leaf]) : [];
    for (const path of [...new Set([...found.filter(isTest), ...found.filter(isCode)])].slice(0, mostFilesRead)) {
      const line = numbered(await git.read(`${tree}:${path}`)).find(({ text }) => defines(text, name, leaf));
      if (line) return { path, ...(tree === after && { line: line.number }) };
    }
    return undefined;
  };
  const doubts: Doubt[] = [];
  for (const name of sample(names).slice(0, mostNamed)) {
    const place = (await placeIn(after, name)) ?? (await placeIn(before, name));
    doubts.push({ kind, text: `The test "${name}" ${what}.`, ...place });
  }
  const rest = names.length - doubts.length;
  return rest > 0 ? [...doubts, { kind, text: `The same goes for ${plural(rest, 'more test')}.` }] : doubts;
}

/** A test is a function of that name, or a call whose title ends the name. */
function defines(line: string, name: string, leaf: string): boolean {
  if (!line.includes(leaf)) return false;
  const title = /(?:\(|^\s*)(['"`])(.+?)\1\s*,/.exec(line)?.[2];
  return /\b(?:def|fn|func) (\w+)/.exec(line)?.[1] === leaf || (!!title && ` ${name}`.endsWith(` ${title}`));
}
