import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { remedyFor } from '#main/runtime/agents/remedies.ts';
import { advise, joinAdvice } from '#shared/advice.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { spendWords } from '#shared/wording/campaign.ts';
import type { Ending } from '../reports/progress.ts';

export function endingFor(failures: { profile: AgentProfile; failure: AgentFailure }[], state: CampaignState): Ending {
  const causes = failures.map(({ profile, failure }) => {
    const who = failures.length > 1 ? `${profile.name}: ` : '';
    return advise`${who}${remedyFor(profile, failure)} Then resume.\n${failure.message}`;
  });
  // Going round in a circle is the one failure that is about the work.
  const circling = failures.every(({ failure }) => failure.kind === 'repetition');
  const spend = circling ? ` Spend so far: ${spendWords(state.spend)}.` : '';
  const { message: reason, ...inPanel } = advise`${joinAdvice(causes, '\n')}${spend}`;
  return { status: 'gave_up', signal: circling ? 'no_progress' : 'agent_error', reason, ...inPanel };
}
