import type { Row } from '../ledger/rows.ts';
import { campaignSubject, mergeSubject } from '../ledger/state.ts';
import { isTicked } from '../tasks/state.ts';
import { capitalize, formatDuration, listSome, plural, shortHash } from '../text.ts';
import { agentWords } from './agents.ts';
import { statusWords } from './campaign.ts';
import { describeProof } from './evidence.ts';
import { pullRequestWords } from './forge.ts';
import { verdictWords } from './research.ts';
import { slurmWords } from './slurm.ts';

export interface Narration {
  tone: 'plain' | 'good' | 'bad' | 'warning';
  text: string;
}

type Mode = Row<'started'>['mode'];

const stepWords: Record<string, string> = {
  plan: 'drafting the plan',
  order: 'saying which tasks need which',
  red: 'writing tests',
  green: 'making the tests pass',
  strengthen: 'strengthening the tests',
  review: 'giving a second opinion',
  benchmark: 'drafting the benchmark',
  hypothesize: 'forming a hypothesis',
  experiment: 'making the change',
};

const experimentSteps = [
  'hypothesize',
  'hypothesis-review',
  'experiment',
  'edit-scope',
  'tests',
  'measure',
  'significance',
];

/** What a step or a gate is about, as a person would call it. Null when that is the campaign as a whole. */
export function describeSubject(stepOrGate: string, subject: string, mode?: Mode): string | null {
  if (subject === campaignSubject || subject === mergeSubject || ['plan', 'order'].includes(stepOrGate)) return null;
  // Tasks and experiments both get a second opinion, and both are numbered.
  if (stepOrGate === 'review' && Number(subject) > 0)
    return mode ? `${mode === 'autoresearch' ? 'Experiment' : 'Task'} ${subject}` : null;
  if (!experimentSteps.includes(stepOrGate) && stepOrGate !== 'benchmark') return `Task ${subject}`;
  return Number(subject) > 0 ? `Experiment ${subject}` : null;
}

/** The step, task and attempt that a prompt is for. */
export function placeOfPrompt(text: string): { step: string; task: string; attempt: number } {
  const [, step = '', task = '', attempt = '1'] = /^Step: (\w+) \| Task: (.+?) \| Attempt: (\d+)/m.exec(text) ?? [];
  return { step, task, attempt: Number(attempt) };
}

export function describeStep(step: string): string {
  return stepWords[step] ?? step;
}

/** Who is doing what in a turn. It starts in lower case. */
export function describeTurn(step: string): string {
  return `${step === 'review' ? 'a model' : 'the agent'} is ${describeStep(step)}`;
}

function about(subject: string | null, text: string): string {
  return subject ? `${subject}: ${text}` : capitalize(text);
}

/** One line on what a row means to a person. Null for bookkeeping. */
export function describeRow(row: Row, mode?: Mode): Narration | null {
  switch (row.type) {
    case 'started':
    case 'resumed': {
      const what = row.type === 'started' ? `Started ${row.branch} from ${row.base}` : 'Resumed';
      return { tone: 'plain', text: `${what}, with ${agentWords(row.agent, row.settings.limits)}` };
    }
    case 'agent_switched':
      return { tone: 'warning', text: `Going on with ${agentWords(row.agent, null)} ${row.reason.split('\n')[0]}` };
    case 'slept':
      return { tone: 'plain', text: `The computer slept for ${formatDuration(row.ms)}, which does not count.` };
    case 'queued':
      return {
        tone: 'plain',
        text: `Queued behind ${plural(row.ahead, 'campaign')}, with ${row.slots} running at a time.`,
      };
    case 'turn_started': {
      const text = `${describeTurn(row.step)}${row.attempt > 1 ? ` (attempt ${row.attempt})` : ''}`;
      return { tone: 'plain', text: about(describeSubject(row.step, row.task, mode), text) };
    }
    case 'turn_skipped': {
      const missed = row.step === 'review' ? 'a second opinion' : describeStep(row.step);
      const text = `${row.signal ? 'the agent cannot go on' : `going on without ${missed}`}. ${row.reason.split('\n')[0]}`;
      return { tone: 'warning', text: about(describeSubject(row.step, row.task, mode), text) };
    }
    case 'turn_ended':
      return row.outcome === 'stalled'
        ? { tone: 'warning', text: row.error ?? 'Time ran out, so the turn was cancelled.' }
        : null;
    case 'replied':
      return {
        tone: 'warning',
        text: `The agent says ${Object.entries(row.reply)
          .map(([key, why]) => `${key}: ${why}`)
          .join('; ')}`,
      };
    case 'receipt':
      return describeReceipt(row);
    case 'slurm_job':
      return { tone: row.state === 'lost' ? 'warning' : 'plain', text: slurmWords(row) };
    case 'hypothesis_set':
      return { tone: 'plain', text: `Experiment ${row.experiment}, in the agent’s words: ${row.hypothesis}` };
    case 'sent_back':
      return { tone: 'warning', text: `Sent back to the agent: ${row.reason}` };
    case 'experiment_judged': {
      const tone = ({ keep: 'good', discard: 'plain', crash: 'bad', refused: 'warning' } as const)[row.verdict];
      return { tone, text: `Experiment ${row.experiment} ${verdictWords[row.verdict].toLowerCase()}. ${row.reason}` };
    }
    case 'step_failed':
      return row.after_gate ? null : { tone: 'bad', text: `Task ${row.task}, ${row.step}: ${row.reason}` };
    case 'tasks_finished':
      return describeFinish(row);
    case 'ordered':
      return row.needs
        ? { tone: 'plain', text: 'The agent has said which tasks need which.' }
        : { tone: 'warning', text: `Where the plan is silent, tasks run in order. ${row.reason.split('\n')[0]}` };
    case 'escalated':
      return {
        tone: 'warning',
        text: `Task ${row.cursor.task} is stuck, so ${row.agent} tries it afresh. ${row.reason}`,
      };
    case 'task_parked':
      return row.stuck
        ? { tone: 'bad', text: `Task ${row.task} is stuck, and its work is parked. ${row.stuck.reason}` }
        : {
            tone: 'plain',
            text: `Task ${row.task} reaches into other lanes’ tasks, so it waits until it can run alone.`,
          };
    case 'rebased':
      return row.conflicts.length > 0
        ? null
        : {
            tone: 'plain',
            text: `Lane ${(row.lane ?? 0) + 1}: its work is now on the branch’s tip, ${shortHash(row.onto)}.`,
          };
    case 'lane_opened':
      return row.lost
        ? { tone: 'warning', text: `The workspace of lane ${(row.lane ?? 0) + 1} is gone, so its work starts again.` }
        : { tone: 'plain', text: `Lane ${(row.lane ?? 0) + 1} works in ${row.workspace}.` };
    case 'tasks_added':
      return { tone: 'plain', text: `${plural(row.tasks.length, 'task')} added.` };
    case 'hint':
      return { tone: 'plain', text: `Your hint: ${row.text}` };
    case 'host_blocked':
      return { tone: 'warning', text: `The sandbox blocked ${row.host}.` };
    case 'paused':
      return {
        tone: 'warning',
        text: `Trying again at ${new Date(row.until).toLocaleTimeString()}. ${row.reason.split('\n')[0]}`,
      };
    case 'waiting':
      return { tone: 'warning', text: `Waiting for you: ${row.question}` };
    case 'ended':
      return { tone: row.status === 'ready' ? 'good' : 'bad', text: `${statusWords[row.status]}.` };
    case 'branch_changed':
      return {
        tone: 'plain',
        text:
          row.commits.length > 0
            ? `Took in your ${row.commits.length > 1 ? 'commits' : 'commit'} on the branch: ${listSome(row.commits.map(({ subject }) => subject))}`
            : `You cut the branch back to ${plural(row.kept, 'commit')}.`,
      };
    case 'moved':
      return { tone: 'plain', text: `The repository has moved to ${row.repo}.` };
    case 'branch_shared':
      return { tone: 'plain', text: `The forge’s branch is at ${shortHash(row.commit)}.` };
    case 'pull_request_seen':
      return { tone: row.state === 'closed' ? 'warning' : 'good', text: pullRequestWords(row) };
    case 'merged':
      return { tone: 'good', text: `Merged as ${shortHash(row.commit)}.` };
    default:
      return null;
  }
}

function describeFinish(row: Row<'tasks_finished'>): Narration {
  const { tasks, idle = [], proof, commit } = row;
  const evidence = row.evidence ?? null;
  const worked = tasks.filter((id) => !idle.includes(id));
  const sentences = [
    worked.length > 0 &&
      `Task ${worked.join(', ')} ${proof}${commit ? `, commit ${shortHash(commit)}` : ''}. ${describeProof({ proof, evidence })}.`,
    idle.length > 0 &&
      `Task ${idle.join(', ')} claimed: the agent changed nothing for ${idle.length > 1 ? 'them' : 'it'}.`,
  ];
  const tone = isTicked({ proof, evidence }) && idle.length === 0 ? 'good' : 'warning';
  return { tone, text: sentences.filter(Boolean).join(' ') };
}

export function toneOfReceipt({ gate, verdict }: Row<'receipt'>): Narration['tone'] {
  // Uncaught mutants lower the proof, and fail no step.
  if (gate === 'mutants' && verdict !== 'pass') return verdict === 'fail' ? 'warning' : 'plain';
  // A score is neither good nor bad until it has been compared.
  return verdict === 'pass' ? (gate === 'measure' ? 'plain' : 'good') : verdict === 'fail' ? 'bad' : 'warning';
}

function describeReceipt(receipt: Row<'receipt'>): Narration | null {
  const { gate, subject, reason } = receipt;
  // The experiment's verdict follows at once, in the same words.
  if (gate === 'significance') return null;
  const owner = describeSubject(gate, subject);
  return { tone: toneOfReceipt(receipt), text: `${owner ? `${owner}, gate` : 'Gate'} ${gate}: ${reason}` };
}
