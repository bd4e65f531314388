import type { WorkspaceUse } from '../api/workspaces.ts';
import type { TimelineEntry } from '../ledger/timeline.ts';
import type { Proof } from '../tasks/rows.ts';
import { verdictTally } from './research.ts';
import type { Campaign } from '../ledger/summary.ts';
import type { Signal, Spend } from '../ledger/rows.ts';
import type { Status } from '../ledger/state.ts';
import { plural, slug } from '../text.ts';

// The words that the window, the terminal and the reports share.

/** For one task, `describeProof` is more exact. */
export const proofWords: Record<Proof, string> = {
  proven: 'Tests fail without the code, pass with it, and caught a planted fault',
  checked: 'Tests pass, with no proof that they cover this',
  claimed: 'The agent’s word only',
  blocked: 'Parked with a question',
  manual: 'Left for a person',
};

export const statusWords: Record<Status, string> = {
  queued: 'Queued',
  running: 'Running',
  waiting: 'Waiting for you',
  ready: 'Ready for review',
  gave_up: 'Gave up',
  stopped: 'Stopped',
  interrupted: 'Interrupted',
  merged: 'Merged',
  discarded: 'Discarded',
  refused: 'Refused to start',
};

export function describeStatus({ status, unmerged }: Pick<Campaign, 'status' | 'unmerged'>): string {
  return status === 'merged' && unmerged ? 'Partly merged' : statusWords[status];
}

export const signalWords: Record<Signal, string> = {
  red_phase: 'The agent could not write a failing test',
  green_phase: 'The agent could not make the tests pass',
  no_progress: 'The agent stopped making progress',
  blocked: 'Three tasks in a row were parked with a question',
  no_change: 'The branch holds no work',
  budget: 'The budget ran out',
  agent_error: 'The agent or its model failed',
  environment: 'The machine got in the way',
  integration: 'The branch failed its final checks',
};

export const interruptedWords = 'Its runner ended without a word, perhaps in a restart';

export function spendWords({ usd, tokens }: Spend): string {
  const tokenWords = tokens ? plural(tokens, 'token') : null;
  if (usd) return [`$${usd.toFixed(2)}`, tokenWords].filter(Boolean).join(', ');
  return tokenWords ? `${tokenWords}, no dollars reported` : 'No spend reported';
}

/** For a column of a table. Empty if nothing was spent. */
export function shortSpend(spend: Spend | undefined): string {
  if (spend?.usd) return spend.usd < 0.005 ? 'under $0.01' : `$${spend.usd.toFixed(2)}`;
  return spend?.tokens ? plural(spend.tokens, 'token') : '';
}

export function proofTally(tasks: readonly { proof: Proof | null }[]): string {
  const counts = [...Object.keys(proofWords), null].map((proof) => {
    const count = tasks.filter((task) => task.proof === proof).length;
    return count > 0 ? `${count} ${proof ?? 'open'}` : '';
  });
  return counts.filter(Boolean).join(', ') || 'no tasks yet';
}

/** How a campaign's tasks or experiments stand. */
export function workTally(campaign: Campaign): { title: string; tally: string } {
  const { mode, tasks, experiments } = campaign;
  const left = [...tasks, ...experiments].filter((it) => isLeftToMerge(campaign, it)).length;
  const rest = left > 0 ? ` (${left} not merged)` : '';
  return mode === 'autoresearch'
    ? { title: 'Experiments', tally: verdictTally(experiments) + rest }
    : { title: 'Tasks', tally: proofTally(tasks) + rest };
}

export function isLeftToMerge({ unmerged = [] }: Campaign, work: { commit: string | null }): boolean {
  return unmerged.some(({ commit }) => commit === work.commit);
}

/** A task's title, or an experiment's hypothesis. A research can have both under one number. */
export function titleOfWork({ tasks, experiments }: Campaign, { title, task }: TimelineEntry): string {
  return (
    (title.startsWith('Experiment')
      ? experiments.find(({ id }) => id === task)?.hypothesis
      : tasks.find(({ id }) => id === task)?.title) ?? ''
  );
}

export function resumeCommand({ id, mode, name }: Pick<Campaign, 'id' | 'mode' | 'name'>): string {
  return `belay ${mode === 'autoresearch' ? 'research' : 'run'} ${slug(name) === name ? name : id} --resume`;
}

/** The notification for a campaign that has come to need its owner, if it has. */
export function toastFor(campaign: Campaign): { title: string; body: string } | null {
  const { name, mode, status, signal, reason, tasks } = campaign;
  if (status === 'ready' && mode === 'autoresearch') return { title: `${name} has finished`, body: reason };
  if (status === 'ready') return { title: `${name} is ready for review`, body: `Tasks: ${proofTally(tasks)}.` };
  if (status === 'gave_up' && signal) return { title: `${name} gave up`, body: `${signalWords[signal]}.` };
  if (status === 'interrupted')
    return { title: `${name} was interrupted`, body: `${interruptedWords}. Its work is kept.` };
  if (status === 'waiting') return { title: `${name} is waiting for you`, body: reason };
  return status === 'refused' ? { title: `${name} could not start`, body: reason.split('\n')[0] ?? '' } : null;
}

export function describeUse({ state, campaign }: WorkspaceUse): string {
  const holder = campaign && `${campaign.name}, ${statusWords[campaign.status].toLowerCase()}`;
  return {
    in_use: `In use${campaign?.status === 'running' ? ` by ${campaign.name}` : ''}`,
    unmerged: `Unmerged work${holder ? `: ${holder}` : ''}`,
    history: 'Idle. Its git directory has unmerged commits, and stays',
    idle: `Idle${holder ? `, after ${holder}` : ''}`,
  }[state];
}
