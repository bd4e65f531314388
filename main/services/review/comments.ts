import { relative, resolve, sep } from 'node:path';
import { readBlob } from '#main/system/git/objects.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import type { Anchor, Comment, Place } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { plural } from '#shared/text.ts';
import { followLines } from './follow-lines.ts';
import { decodeText } from './text-diff.ts';

// A comment keeps the commit whose lines it was made on, and is followed from there to wherever it is needed.

/** Each as it lies in the diff between two commits. Null for one whose first or last line is not there. */
export async function followAnchors<T extends Anchor>(
  repo: string,
  anchors: T[],
  { from, to }: { from: string; to: string },
): Promise<(T | null)[]> {
  const commits = [...new Set(anchors.flatMap(({ commit }) => commit ?? []))];
  // Git prunes a commit that a person has rewritten.
  const present = await Promise.all(commits.map((commit) => resolveRef(repo, commit)));
  const ends = anchors.flatMap(({ commit, path, start, end }): Place[] =>
    [start, end].map((line) => ({
      commit: present.find((it) => it === commit) ?? null,
      path,
      line: line || undefined,
    })),
  );
  const [before, after] = await Promise.all([followLines(repo, ends, from), followLines(repo, ends, to)]);
  return anchors.map((anchor, index) => {
    if (!anchor.commit) return anchor;
    const [first, last] = (anchor.side === 'additions' ? after : before).slice(2 * index);
    if (!first?.commit || !last) return null;
    return { ...anchor, commit: first.commit, path: first.path, start: first.line ?? 0, end: last.line ?? 0 };
  });
}

/** The comments with the line numbers that the agent will find. One on code that is gone keeps its own commit. */
export async function atTip({ start, head }: CampaignState, comments: Comment[]): Promise<Comment[]> {
  const followed = await followAnchors(start.repo, comments, { from: head.commit, to: head.commit });
  return comments.map((comment, index) => (comment.side === 'additions' && followed[index]) || comment);
}

/** The place on the branch that `PATH`, `PATH:LINE` or `PATH:FIRST-LAST` names. The path may start at `folder`. */
export async function anchorAt({ start, head }: CampaignState, at: string, folder: string): Promise<Anchor> {
  const [, typed = at, first, last = first] = /^(.+?):(\d+)(?:-(\d+)|:\d+)?:?$/s.exec(at) ?? [];
  for (const origin of [start.repo, folder]) {
    const path = relative(start.repo, resolve(origin, typed)).replaceAll(sep, '/');
    const blob = await readBlob(start.repo, `${head.commit}:${path}`);
    if (!blob) continue;
    const file = { commit: head.commit, path, side: 'additions' as const };
    if (first === undefined) return { ...file, start: 0, end: 0, code: '' };
    const lines = blob.length > 0 ? decodeText(blob).split(/(?<=\n)/) : [];
    const [from, to] = [Number(first), Number(last)];
    if (from < 1 || to < from || to > lines.length)
      throw new BelayError(
        'usage',
        `--at ${at} names no lines of ${path}, which has ${plural(lines.length, 'line')} on ${start.branch}.`,
      );
    const code = lines.slice(from - 1, to).join('');
    return { ...file, start: from, end: to, code: code.trimEnd().slice(0, limits.hintChars) };
  }
  throw new BelayError(
    'usage',
    `${start.branch} has no file ${typed}. --at takes PATH or PATH:LINE, and \`belay review ${start.id}\` lists the changed files.`,
  );
}
