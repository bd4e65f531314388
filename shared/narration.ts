import type { Row } from './ledger/rows.ts';
import { campaignSubject, mergeSubject } from './ledger/state.ts';
import { plural, shortHash } from './text.ts';
import { proofWords, statusWords } from './wording.ts';

export interface Narration {
  tone: 'plain' | 'good' | 'bad' | 'warning';
  text: string;
}

const stepWords: Record<string, string> = {
  plan: 'drafting the plan',
  red: 'writing tests',
  green: 'making the tests pass',
};

export function describeStep(step: string): string {
  return stepWords[step] ?? step;
}

/** One line on what a row means to a person. Null for bookkeeping. */
export function describeRow(row: Row): Narration | null {
  switch (row.type) {
    case 'started':
    case 'resumed': {
      const { name, model, payer } = row.agent;
      const what = row.type === 'started' ? `Started ${row.branch} from ${row.base}` : 'Resumed';
      return { tone: 'plain', text: `${what}, with ${name}${model ? ` on ${model}` : ''}. Who pays: ${payer}.` };
    }
    case 'turn_started':
      return {
        tone: 'plain',
        text: `${row.step === 'plan' ? 'The' : `Task ${row.task}: the`} agent is ${describeStep(row.step)}${row.attempt > 1 ? ` (attempt ${row.attempt})` : ''}`,
      };
    case 'turn_ended':
      return row.outcome === 'stalled' ? { tone: 'warning', text: 'Time ran out, so the turn was cancelled.' } : null;
    case 'replied':
      return {
        tone: 'warning',
        text: `The agent says ${Object.entries(row.reply)
          .map(([key, why]) => `${key}: ${why}`)
          .join('; ')}`,
      };
    case 'receipt': {
      const tone = row.verdict === 'pass' ? 'good' : row.verdict === 'fail' ? 'bad' : 'warning';
      return {
        tone,
        text: `${row.subject === campaignSubject || row.subject === mergeSubject ? 'Gate' : `Task ${row.subject}, gate`} ${row.gate}: ${row.reason}`,
      };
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
