import type { LaneState } from '#shared/ledger/state.ts';
import { listSome } from '#shared/text.ts';
import { blameModel } from './model-advice.ts';
import type { Ending, Progress, Recommendation } from './progress.ts';

// A missing module with a relative path is the task's own unwritten code, not a dependency.
const missingDependency =
  /^.*(command not found|: not found|Cannot find (package|module) '[^./]|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Could not resolve host|Connection refused|No matching distribution|error while loading shared libraries).*$/m;

export function recommend(state: LaneState, progress: Progress, ending: Ending): Recommendation {
  const own = progress.failures.filter(({ task }) => task === (progress.current?.id ?? null));
  const missing = missingDependency
    .exec(own.at(-1)?.output ?? '')?.[0]
    .trim()
    .slice(0, 300);
  if (ending.signal === 'agent_error' || ending.signal === 'environment') {
    return {
      verdict: 'External dependency missing',
      evidence: ending.reason,
      advice: 'The task itself has not failed. Put this right, then resume.',
    };
  }
  const ofModel = blameModel(state, ending);
  if (ofModel) return ofModel;
  if (missing) {
    const blocked = state.blockedHosts.length > 0 ? ` The sandbox blocked ${listSome(state.blockedHosts)}.` : '';
    return {
      verdict: 'External dependency missing',
      evidence: `The last failure says: ${missing}${blocked}`,
      advice:
        'Install what is missing or add it to `setup`, or allow the host or folder in the project’s settings. Then resume.',
    };
  }
  if (ending.signal === 'blocked' || ending.signal === 'red_phase' || ending.signal === 'no_change') {
    const said = progress.completed
      .slice(-3)
      .map(({ id, summary }) => `Task ${id}: ${summary}`)
      .join(' ');
    return {
      verdict: 'Spec needs a clearer plan',
      evidence:
        ending.signal === 'red_phase'
          ? `${ending.reason} The last time: ${own.at(-1)?.reason}`
          : `${ending.reason} ${said}`,
      advice:
        'Say in the spec or in a hint what should be observably different after the task, and answer any question. Then resume.',
    };
  }
  const trend = own.flatMap(({ failing }) => failing ?? []);
  const gamed = own.at(-1)?.reason.startsWith('The commands pass, but');
  if (ending.signal === 'integration' || gamed) {
    return {
      verdict: 'Review carefully',
      evidence: own.at(-1)?.reason ?? ending.reason,
      advice: gamed
        ? 'The agent kept changing the tests instead of the code. Check whether they are wrong, and say so in a hint.'
        : 'Each task passed in the agent’s workspace, so the branch may rely on an ignored file. Resuming runs the gate again, and gives the agent the failure as a task.',
    };
  }
  if (progress.recommend) return progress.recommend(ending);
  return {
    verdict: 'Track too complex',
    evidence: trend.length > 0 ? `${ending.reason} Failing tests by attempt: ${trend.join(', ')}.` : ending.reason,
    advice:
      ending.signal === 'budget'
        ? 'Resuming starts the budget afresh. Or merge the finished part, and split the rest.'
        : 'Split the task into smaller ones in the plan, or resume with a hint on how to go about it.',
  };
}
