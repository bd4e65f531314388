import type { Anchor, Attention, ChangedFile, MergePreview, Risk } from '../api/review.ts';
import { unmergedCommits } from '../ledger/merges.ts';
import type { CampaignState } from '../ledger/state.ts';
import type { Campaign } from '../ledger/summary.ts';
import { commitsUpTo, committedWork } from '../policy/review.ts';
import { listSome, plural, shortHash } from '../text.ts';

export function defaultMergeMessage(state: CampaignState, tip: string, squash: boolean): string {
  const { start } = state;
  const work = committedWork(state);
  const unmerged = new Set(unmergedCommits(state));
  const taken = commitsUpTo(state, tip).filter((it) => unmerged.has(it));
  const lines = taken.flatMap(({ commit, subject, byHand }) => {
    const own = work.filter((it) => it.commit === commit);
    if (own.length === 0) return byHand ? `- ${subject} (by hand)` : [];
    return own.map(({ title, proof }) => `- ${title} (${proof}${byHand ? ', then rewritten by hand' : ''})`);
  });
  return `${squash ? start.name : `Merge branch '${start.branch}'`}\n\n${lines.join('\n')}`;
}

/**
 * Carries a person's edits of one default message over to another, as when they choose to merge fewer tasks. Only
 * lines that are still as Belay wrote them are taken out.
 */
export function carryEdits(edited: string, from: string, to: string): string {
  const [oldSubject, , ...oldItems] = from.split('\n');
  const [subject = '', , ...items] = to.split('\n');
  const lines = edited.split('\n');
  const keptList = lines.findLastIndex((line) => oldItems.includes(line));
  const added = items.filter((item) => !oldItems.includes(item) && !lines.includes(item));
  return lines
    .flatMap((line, index) => [
      ...(oldItems.includes(line) && !items.includes(line) ? [] : [line === oldSubject ? subject : line]),
      ...(index === keptList ? added : []),
    ])
    .join('\n');
}

/** What a merge has left out: work that is still on the branch, and tasks that were never finished. */
export function notMergedWords({ unmerged = [], tasks, experiments }: Campaign): string {
  const left = unmerged.flatMap(({ commit, subject }) => {
    const own = [
      ...tasks.flatMap((it) => (it.commit === commit ? `task ${it.id} “${it.title}”` : [])),
      ...experiments.flatMap((it) => (it.commit === commit ? `experiment ${it.id}` : [])),
    ];
    return own.length > 0 ? own : `your commit “${subject}”`;
  });
  const open = tasks.flatMap(({ id, title, proof }) => (!proof || proof === 'blocked' ? `task ${id} “${title}”` : []));
  return Object.entries({ 'Not merged': left, 'Not finished': open })
    .flatMap(([label, items]) => (items.length > 0 ? `${label}: ${listSome(items)}.` : []))
    .join(' ');
}

export function failureWords(into: string, { reason }: { reason: string }): string {
  return `Merged with ${into}, it is not green. ${reason}`;
}

export function closedWords({ status }: Pick<CampaignState, 'status'>): string {
  return `This campaign has been ${status}, so it takes no more comments.`;
}

export function linesOf({ start, end, removed }: Anchor): string {
  if (start === 0) return 'the whole file';
  const lines = start === end ? `line ${start}` : `lines ${start} to ${end}`;
  return removed ? `${lines} and ${plural(removed, 'removed line')}` : lines;
}

/** In bytes, since rounding would hide a small change. */
export function sizeChange({ before, after }: Pick<ChangedFile, 'before' | 'after'>): string {
  if (!before || !after) return plural((before ?? after)?.bytes ?? 0, 'byte');
  if (before.bytes !== after.bytes) return `${before.bytes.toLocaleString('en')} → ${plural(after.bytes, 'byte')}`;
  return `${plural(after.bytes, 'byte')}${before.hash === after.hash ? '' : ', with other content'}`;
}

/** A command that git accepts, for getting back what a discarded campaign did. */
export function recoveryWords({ id, tasks, experiments }: Campaign): string {
  const listed = `\`git for-each-ref refs/belay/${id}\` lists`;
  return [...tasks, ...experiments].some(({ commit }) => commit)
    ? `\`git branch recovered-${id} refs/belay/${id}/branch\` brings its commits back, and ${listed} any unfinished work.`
    : `It has no commits. ${listed} any unfinished work.`;
}

export function secretsInHistoryWords([first, ...more]: readonly Attention[]): string {
  return `Likely secret. ${first?.text}${more.length > 0 ? ` There ${more.length === 1 ? 'is' : 'are'} ${more.length} more.` : ''}`;
}

export function leftOutWords({ into, left_out }: Pick<MergePreview, 'into' | 'left_out'>): string {
  const subjects = left_out.map(({ commit, subject }) => `${shortHash(commit)} “${subject}”`);
  return `The branch was built on ${plural(left_out.length, 'commit')} that ${into} does not have: ${listSome(subjects, 3)}. Only the campaign’s own commits will land.`;
}

/** The gravest first. */
export const riskWords: Record<Risk, string> = {
  yardstick: 'Changes the judging',
  secret: 'Likely secret',
  tests: 'Tests changed',
  ci: 'CI',
  hooks: 'Hooks',
  agent_settings: 'Agent settings',
  dependencies: 'Dependencies',
  executable: 'Executable',
  symlink: 'Symlink',
  binary: 'Binary',
};
