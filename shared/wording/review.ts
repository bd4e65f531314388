import type { Attention, MergePreview, Risk } from '../api/review.ts';
import type { CampaignState } from '../ledger/state.ts';
import { commitsUpTo, committedWork } from '../policy/review.ts';
import { listSome, plural, shortHash } from '../text.ts';

export function defaultMergeMessage(state: CampaignState, tip: string, squash: boolean): string {
  const { start } = state;
  const work = committedWork(state);
  const lines = commitsUpTo(state, tip).flatMap(({ commit, subject, byHand }) => {
    const own = work.filter((it) => it.commit === commit);
    if (own.length === 0) return byHand ? `- ${subject} (by hand)` : [];
    return own.map(({ title, proof }) => `- ${title} (${proof}${byHand ? ', then rewritten by hand' : ''})`);
  });
  return `${squash ? start.name : `Merge branch '${start.branch}'`}\n\n${lines.join('\n')}`;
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
