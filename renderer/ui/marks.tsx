import {
  Check,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDot,
  CirclePause,
  CircleQuestionMark,
  CircleX,
  Clock,
  Dot,
  GitMerge,
  LoaderCircle,
  MessageSquareQuote,
  ShieldCheck,
  Trash2,
  TriangleAlert,
  UserRound,
  X,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { ReviewedTask } from '#shared/api/review.ts';
import type { Proof } from '#shared/tasks/rows.ts';
import type { Status } from '#shared/ledger/state.ts';
import type { Narration } from '#shared/wording/narration.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import { describeProof } from '#shared/wording/evidence.ts';

// Red, amber and green are for verdicts only, and always come with a shape and a word.

type Look = [icon: LucideIcon, colour: string];

const working: Look = [LoaderCircle, 'text-accent animate-spin'];

const statusLooks: Record<Status, Look> = {
  queued: [Clock, 'text-soft'],
  running: working,
  waiting: [CircleDot, 'text-warn'],
  ready: [CircleCheck, 'text-good'],
  gave_up: [CircleX, 'text-bad'],
  refused: [CircleX, 'text-bad'],
  stopped: [CirclePause, 'text-soft'],
  interrupted: [CircleAlert, 'text-warn'],
  merged: [GitMerge, 'text-soft'],
  discarded: [Trash2, 'text-soft'],
};

const proofLooks: Record<Proof, Look> = {
  proven: [ShieldCheck, 'text-good'],
  checked: [Check, 'text-good'],
  claimed: [MessageSquareQuote, 'text-warn'],
  blocked: [CircleQuestionMark, 'text-warn'],
  manual: [UserRound, 'text-soft'],
};

export type Tone = Narration['tone'] | 'working' | 'open';

const tones: Record<Tone, [...Look, label: string]> = {
  plain: [Dot, 'text-soft', 'Note'],
  good: [Check, 'text-good', 'Passed'],
  bad: [X, 'text-bad', 'Failed'],
  warning: [TriangleAlert, 'text-warn', 'Warning'],
  working: [...working, 'In progress'],
  open: [Circle, 'text-soft', 'Not started'],
};

function Mark({ look: [Icon, colour], label }: { look: Look; label: string }): ReactNode {
  return <Icon role="img" aria-label={label} size={14} className={`mt-0.75 shrink-0 self-start ${colour}`} />;
}

export function StatusMark({ status }: { status: Status }): ReactNode {
  return <Mark look={statusLooks[status]} label={statusWords[status]} />;
}

export function ProofMark({ task }: { task: Pick<ReviewedTask, 'proof' | 'evidence'> }): ReactNode {
  return task.proof && <Mark look={proofLooks[task.proof]} label={describeProof(task)} />;
}

export function ToneMark({ tone }: { tone: Tone }): ReactNode {
  const [icon, colour, label] = tones[tone];
  return <Mark look={[icon, colour]} label={label} />;
}

export function Chip({ children, className = 'text-soft' }: { children: ReactNode; className?: string }): ReactNode {
  return (
    <span
      className={`inline-flex shrink-0 items-center gap-1 rounded-full border bg-raised px-2 text-xs leading-5 whitespace-nowrap ${className}`}
    >
      {children}
    </span>
  );
}

export function Meter({ value, colour = 'bg-accent' }: { value: number; colour?: string }): ReactNode {
  return (
    <span aria-hidden className="block h-1 overflow-hidden rounded-full bg-line">
      <span className={`block h-full rounded-full ${colour}`} style={{ width: `${Math.min(1, value || 0) * 100}%` }} />
    </span>
  );
}

export function RowIcon({ icon: Icon }: { icon: LucideIcon }): ReactNode {
  return <Icon aria-hidden size={14} className="mt-0.75 shrink-0 text-soft" />;
}
