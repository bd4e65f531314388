import type { Attention } from '../api/review.ts';
import type { CampaignState } from '../ledger/state.ts';
import type { Doubt } from '../proof/doubts.ts';
import { doubtsOf } from '../proof/opinion.ts';
import type { TaskState } from '../tasks/state.ts';
import { proofWords } from '../wording/campaign.ts';
import { slicesOf } from './slices.ts';

/** All that a person should look at: the doubts, and then the tasks that no test backs. */
export function needsAPerson(state: CampaignState): Attention[] {
  const { tasks } = state.work;
  return [
    ...slicesOf(tasks).flatMap(sliceDoubts),
    ...commitDoubts(state),
    ...branchDoubts(state),
    ...tasks.flatMap(unbacked),
  ];
}

export function isDoubt({ kind }: Attention): boolean {
  return kind !== 'manual' && kind !== 'claimed' && kind !== 'blocked';
}

function aboutTask({ id, title, proof, note, commit }: TaskState, what: Pick<Attention, keyof Doubt>): Attention {
  return { task: id, title, proof, note, commit, ...what };
}

function sliceDoubts(slice: [TaskState, ...TaskState[]]): Attention[] {
  const [first] = slice;
  // A task that was reopened still holds what its last try left.
  if (!first.proof) return [];
  const { evidence } = first;
  return [
    ...[...(evidence?.doubts ?? []), ...doubtsOf(evidence?.opinion)].map((doubt) => aboutTask(first, doubt)),
    ...slice.flatMap((task) => task.warnings.map((text) => aboutTask(task, { kind: 'warning', text }))),
  ];
}

/** These need no test command, and are the same for a task and an experiment. */
function commitDoubts({ commits, work, research }: CampaignState): Attention[] {
  return commits.flatMap(({ commit, subject, doubts = [] }) =>
    doubts.map((doubt) => {
      const task = work.tasks.find((it) => it.commit === commit);
      const id = research.experiments.find((it) => it.commit === commit)?.id ?? '';
      return task ? aboutTask(task, doubt) : { task: id, title: subject, proof: null, note: null, commit, ...doubt };
    }),
  );
}

function branchDoubts({ verdicts, commits }: CampaignState): Attention[] {
  const receipt = verdicts['clean-checkout'];
  const commit = commits.findLast(({ tree }) => tree === receipt?.tree)?.commit ?? null;
  const about = { task: '', title: 'The whole branch', proof: null, note: null, commit };
  return receipt?.facts.doubts?.map((doubt) => ({ ...about, ...doubt })) ?? [];
}

function unbacked(task: TaskState): Attention[] {
  const { proof, note } = task;
  if (proof !== 'manual' && proof !== 'claimed' && proof !== 'blocked') return [];
  return [aboutTask(task, { kind: proof, text: note ?? proofWords[proof] })];
}
