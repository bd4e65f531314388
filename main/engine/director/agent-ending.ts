import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { remedyFor } from '#main/runtime/agents/remedies.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { spendWords } from '#shared/wording/campaign.ts';
import type { Ending } from '../reports/progress.ts';

export function endingFor(failures: { profile: AgentProfile; failure: AgentFailure }[], state: CampaignState): Ending {
  const reason = failures
    .map(({ profile, failure }) => {
      const who = failures.length > 1 ? `${profile.name}: ` : '';
      return `${who}${remedyFor(profile, failure)} Then resume.\n${failure.message}`;
    })
    .join('\n');
  // Going round in a circle is the one failure that is about the work.
  return failures.every(({ failure }) => failure.kind === 'repetition')
    ? { status: 'gave_up', signal: 'no_progress', reason: `${reason} Spend so far: ${spendWords(state.spend)}.` }
    : { status: 'gave_up', signal: 'agent_error', reason };
}
