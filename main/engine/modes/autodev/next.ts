import type { Row } from '#shared/ledger/rows.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { giveUp, wait, type Action } from '../../director/mode.ts';
import { passPhase, refuseOrGiveUp } from '../../director/phases.ts';
import { workOnTasks } from '../../tasks/next.ts';
import { afterFailedIntegration } from '../../tasks/repair.ts';
import { draftPlan } from './draft.ts';

export function next(state: LaneState): Action {
  const { id, cursor, base } = state.lane;
  // The baseline is run on the tip, so a lane that has been left behind goes there first.
  const opening = base && cursor?.next === 'rebase' ? null : decompose(state);
  // Whatever is about the campaign as a whole is the first lane's.
  if (id > 0) return (opening ? null : workOnTasks(state)) ?? wait;
  return opening ?? implement(state) ?? integrate(state);
}

function decompose(state: LaneState): Action | null {
  const { track, goal } = state.work;
  const onFailure = (receipt: Row<'receipt'>): Action => refuseOrGiveUp(state, receipt);
  // A plan that the user wrote needs no approval, and one that is not drafted yet cannot have it.
  const except = goal && track ? [] : ['plan-approval'];
  return passPhase(state, 'decompose', { except, anyTree: true, onFailure }) ?? (track ? null : draftPlan(state));
}

function implement(state: LaneState): Action | null {
  const step = workOnTasks(state);
  if (step) return step;
  if (state.commits.length === 0) return giveUp('no_change', 'No task changed anything, so there is nothing to merge.');
  return passPhase(state, 'implement', {
    onFailure: (receipt) => afterFailedIntegration(state, receipt),
  });
}

function integrate(state: LaneState): Action {
  const pending = passPhase(state, 'integrate', {
    except: ['merge'],
    onFailure: (receipt) => afterFailedIntegration(state, receipt),
  });
  return (
    pending ?? {
      kind: 'finish',
      ending: { status: 'ready', signal: null, reason: state.verdicts['clean-checkout']?.reason ?? '' },
    }
  );
}
