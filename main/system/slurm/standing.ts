import type { Listed } from './commands.ts';

/** What Slurm's word on a job means for the command in it. */
export type Standing =
  | { is: 'running' | 'ending' }
  | { is: 'queued' | 'hopeless'; reason: string }
  | { is: 'over'; cause: 'time' | 'memory' | 'fault' | 'cluster'; reason: string };

const waitingStates = /^(PENDING|REQUEUE\w*|RESV_DEL_HOLD|SPECIAL_EXIT)$/;
const pausedStates = /^(CONFIGURING|SUSPENDED|STOPPED)$/;
/** With these reasons a job waits for ever, because of what it asks for. */
const hopelessReasons =
  /^(Partition(Time|Node)Limit|PartitionConfig|BadConstraints|DependencyNeverSatisfied|Invalid(Account|QOS)|\w+NotAllowed|(QOS|Assoc)Max\w*PerJob\w*|QOSMin\w+)$/;

const endings: Record<string, string> = {
  PREEMPTED: 'it was preempted',
  NODE_FAIL: 'its node failed',
  BOOT_FAIL: 'its node did not boot',
  CANCELLED: 'it was cancelled',
  DEADLINE: 'it missed its deadline',
};

/** `job` is undefined once the controller has forgotten it. Then only its log can tell why it ended. */
export function standingOf(job: Listed | undefined, hasBegun: boolean, log: () => string): Standing {
  const { state = '', reason = '' } = job ?? {};
  if (waitingStates.test(state)) {
    if (hasBegun || /requeued.held/i.test(reason))
      return { is: 'over', cause: 'cluster', reason: 'it was requeued, as after a preemption or a failed node' };
    return { is: hopelessReasons.test(reason) ? 'hopeless' : 'queued', reason };
  }
  if (pausedStates.test(state)) return { is: 'queued', reason: state.toLowerCase() };
  if (/^(RUNNING|SIGNALING|RESIZING)$/.test(state)) return { is: 'running' };
  if (/^(COMPLETING|STAGE_OUT)$/.test(state)) return { is: 'ending' };
  const said = log();
  if (state === 'TIMEOUT' || said.includes('DUE TO TIME LIMIT'))
    return { is: 'over', cause: 'time', reason: 'it reached its time limit' };
  if (state === 'OUT_OF_MEMORY' || /exceeded (job |virtual )?memory limit|oom.kill/i.test(said))
    return { is: 'over', cause: 'memory', reason: 'it ran out of memory' };
  // As in "CANCELLED AT … DUE TO PREEMPTION".
  const ending = endings[state] ?? (said.includes(' CANCELLED AT ') ? endings.CANCELLED : undefined);
  return { is: 'over', cause: ending ? 'cluster' : 'fault', reason: ending ?? 'it ended early' };
}
