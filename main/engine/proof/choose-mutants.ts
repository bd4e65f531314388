import { isManifest } from '#main/runtime/toolchains/index.ts';
import { findMutants } from '#main/runtime/syntax/mutants.ts';
import type { WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Change } from '#main/system/git/objects.ts';
import { isCode } from './sides.ts';

/** One fault, ready to be planted. */
export interface Candidate {
  change: Change;
  line: number;
  description: string;
  text: () => string;
}

const mostFilesParsed = 40;
const mostLinesCompared = 1000;

/** For each changed line that offers any, its mutants, best first. Any leading part of the list is spread over the change. */
export async function mutantsByLine(git: WorkspaceGit, source: readonly Change[]): Promise<Candidate[][]> {
  const lines: Candidate[][] = [];
  const files = source.filter(({ path, after }) => isCode(path) && after.mode.startsWith('100'));
  for (const change of spread(files).slice(0, mostFilesParsed)) {
    const { added, removed } = await git.lines(change);
    const changed = new Set(added.map(({ number }) => number));
    const old = removed
      .slice(0, mostLinesCompared)
      .map(({ text }) => text)
      .join('\n');
    const byLine = new Map<number, Candidate[]>();
    for (const mutant of await findMutants(change.path, await git.read(change.after.hash), changed, old)) {
      const { line, description } = mutant;
      byLine.set(line, [...(byLine.get(line) ?? []), { change, line, description, text: () => mutant.text }]);
    }
    lines.push(...byLine.values());
  }
  return spread(lines);
}

/** For the files whose syntax offers no mutant: the file stays, and its changed lines go back to what they were. */
export async function takenBack(
  git: WorkspaceGit,
  source: readonly Change[],
  except: readonly Candidate[][],
): Promise<Candidate[][]> {
  const mutated = new Set(except.flat().map(({ change }) => change));
  const files = source.filter(
    (change) => !mutated.has(change) && change.after.mode.startsWith('100') && !isManifest(change.path),
  );
  const candidates: Candidate[][] = [];
  for (const change of spread(files).slice(0, mostFilesParsed)) {
    const old = change.status === 'A' ? '' : await git.read(change.before.hash);
    const line = (await git.lines(change)).added[0]?.number ?? 1;
    const description = change.status === 'A' ? 'the file was emptied' : 'the file’s changes were taken back';
    candidates.push([{ change, line, description, text: () => old }]);
  }
  return candidates;
}

/** The middle item, then the middle of each half, and so on. */
function spread<T>(items: readonly T[]): T[] {
  const ordered: T[] = [];
  const parts = [items];
  for (const part of parts) {
    const middle = part.length >> 1;
    ordered.push(...part.slice(middle, middle + 1));
    parts.push(...[part.slice(0, middle), part.slice(middle + 1)].filter(({ length }) => length > 0));
  }
  return ordered;
}
