import { verdictWords } from './research.ts';
import { agentWords } from './agents.ts';
import type { Row } from '../ledger/rows.ts';
import { campaignSubject, mergeSubject } from '../ledger/state.ts';
import { formatDuration, plural, shortHash } from '../text.ts';
import { proofWords, statusWords } from './campaign.ts';

export interface Narration {
  tone: 'plain' | 'good' | 'bad' | 'warning';
  text: string;
}

const stepWords: Record<string, string> = {
  plan: 'drafting the plan',
  red: 'writing tests',
  green: 'making the tests pass',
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
export function describeSubject(stepOrGate: string, subject: string): string | null {
  if (subject === campaignSubject || subject === mergeSubject || stepOrGate === 'plan') return null;
  if (!experimentSteps.includes(stepOrGate) && stepOrGate !== 'benchmark') return `Task ${subject}`;
  return Number(subject) > 0 ? `Experiment ${subject}` : null;
}

export function describeStep(step: string): string {
  return stepWords[step] ?? step;
}

/** One line on what a row means to a person. Null for bookkeeping. */
export function describeRow(row: Row): Narration | null {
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
      const subject = describeSubject(row.step, row.task);
      return {
        tone: 'plain',
        text: `${subject ? `${subject}: the` : 'The'} agent is ${describeStep(row.step)}${row.attempt > 1 ? ` (attempt ${row.attempt})` : ''}`,
      };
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
    case 'tasks_finished': {
      const commit = row.commit ? `, commit ${shortHash(row.commit)}` : '';
      const tone = row.proof === 'proven' || row.proof === 'checked' ? 'good' : 'warning';
      return { tone, text: `Task ${row.tasks.join(', ')} ${row.proof}${commit}. ${proofWords[row.proof]}.` };
    }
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
    case 'merged':
      return { tone: 'good', text: `Merged as ${shortHash(row.commit)}.` };
    default:
      return null;
  }
}

export function toneOfReceipt({ gate, verdict }: Row<'receipt'>): Narration['tone'] {
  // A score is neither good nor bad until it has been compared.
  return verdict === 'pass' ? (gate === 'measure' ? 'plain' : 'good') : verdict === 'fail' ? 'bad' : 'warning';
}

function describeReceipt(receipt: Row<'receipt'>): Narration | null {
  const { gate, subject, reason } = receipt;
  // The experiment's verdict follows at once, in the same words.
  if (gate === 'significance') return null;
  const about = describeSubject(gate, subject);
  return { tone: toneOfReceipt(receipt), text: `${about ? `${about}, gate` : 'Gate'} ${gate}: ${reason}` };
}
