import type { Experiment } from '#shared/autoresearch/state.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { record, type Action } from '../../director/mode.ts';
import { readOpinion } from '../../proof/opinion.ts';
import { specOf } from './position.ts';

/** The next step in asking whether a keep changed the work or the scoring, or null once that is settled. */
export function seekSecondOpinion(
  state: LaneState,
  experiment: Experiment,
  judged: Row<'experiment_judged'>,
): Action | null {
  const { id, hypothesis, opinion } = experiment;
  if (opinion !== undefined || !state.settings.proof.second_opinion) return null;
  const { review } = state.lane.attempt;
  if (review) {
    const answer = review.type === 'turn_ended' ? readOpinion(review.text) : null;
    return record({ type: 'experiment_reviewed', experiment: id, opinion: answer });
  }
  // Named one by one, since the holdout must stay out of every prompt.
  const { goal, measure, metric, direction } = specOf(state);
  return {
    kind: 'turn',
    step: 'review',
    task: id,
    attempt: 1,
    conversation: `review of experiment ${id}`,
    brief: 'research-review-brief',
    instruction: 'research-review',
    documents: {},
    protect: 'everything',
    optional: true,
    forReviewer: true,
    diff: { from: state.head.tree, to: judged.tree },
    view: { name: state.start.name, goal, measure, metric, direction, hypothesis, measured: judged.reason },
  };
}
