import type { Attention, Risk } from '../api/review.ts';
import type { CampaignState } from '../ledger/state.ts';
import { committedWork } from '../policy/review.ts';

export function defaultMergeMessage(state: CampaignState, tip: string, squash: boolean): string {
  const { start, commits } = state;
  const taken = new Set(
    commits.slice(0, commits.findIndex(({ commit }) => commit === tip) + 1).map(({ commit }) => commit),
  );
  const lines = committedWork(state)
    .filter(({ commit }) => taken.has(commit))
    .map(({ title, proof }) => `- ${title} (${proof})`);
  return `${squash ? start.name : `Merge branch '${start.branch}'`}\n\n${lines.join('\n')}`;
}

export function secretsInHistoryWords([first, ...more]: readonly Attention[]): string {
  return `Likely secret. ${first?.text}${more.length > 0 ? ` \`belay review\` lists ${more.length} more.` : ''}`;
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
