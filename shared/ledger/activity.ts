import { capitalize, keepStart, oneLine } from '../text.ts';
import { describeSubject, describeTurn } from '../wording/narration.ts';
import { queueWords } from '../wording/slurm.ts';
import type { Lane } from './lane.ts';
import type { CampaignState } from './state.ts';

/** What one lane of a running campaign is doing. */
export interface Activity {
  lane: number;
  kind: 'agent' | 'gate' | 'waiting';
  text: string;
  /** For a gate: the command that it has got to, and the name of its log. */
  command: string | null;
  output: string | null;
  since: string;
}

const mostCommandChars = 200;

export function activitiesOf({ status, lanes, start }: CampaignState): Activity[] {
  return status === 'running' ? lanes.flatMap((lane) => activityOf(lane, start.mode) ?? []) : [];
}

function activityOf({ id, open, job, queued }: Lane, mode: CampaignState['start']['mode']): Activity | null {
  if (!open || open.type === 'commit_intended') return null;
  const common = { lane: id, command: null, output: null, since: open.at };
  const about = (subject: string | null, text: string): string => (subject ? `${subject}: ${text}` : capitalize(text));
  if (open.type === 'paused') return { ...common, kind: 'waiting', text: 'Waiting to try the model again' };
  if (open.type === 'turn_started')
    return {
      ...common,
      kind: 'agent',
      text: about(describeSubject(open.step, open.task, mode), describeTurn(open.step)),
    };
  const command = job && job.seq > open.seq ? job.command : undefined;
  return {
    ...common,
    kind: queued ? 'waiting' : 'gate',
    text: about(
      describeSubject(open.gate, open.subject, mode),
      queued ? queueWords(queued) : `Belay is running the ${open.gate} gate`,
    ),
    command: command === undefined ? null : keepStart(oneLine(command), mostCommandChars),
    output: open.output,
  };
}
