import { currentNumber, experimentInHand } from '#shared/autoresearch/state.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { keepStart, oneLine } from '#shared/text.ts';
import { otherLanes } from '../../director/lane-rules.ts';

/** What the other lanes are trying, and how many that began earlier have yet to say. */
export function besideView(state: LaneState): Record<string, unknown> {
  const { research } = state;
  const others = otherLanes(state).map((lane) => ({ ...lane.attempt, experiment: experimentInHand(research, lane) }));
  return {
    beside: others.flatMap(({ experiment }) =>
      experiment?.hypothesis ? `${experiment.id}. ${keepStart(oneLine(experiment.hypothesis), 400)}` : [],
    ),
    undecided: others.filter(({ number = Infinity, experiment }) => !experiment && number < currentNumber(state))
      .length,
  };
}
