import type { CampaignState } from '#shared/ledger/state.ts';
import { proofTally } from '#shared/wording.ts';
import type { Mode } from '../../director/mode.ts';
import { baseline, judgeMerge } from '../../gates/project-checks.ts';
import type { Verdict } from '../../gates/verdict.ts';
import { findings } from './findings.ts';
import { green } from './green.ts';
import { intake, refresh } from './intake.ts';
import { lastRun } from './last-run.ts';
import { next } from './next.ts';
import { red } from './red.ts';
import { closingReport, progress } from './reports.ts';

function accounted({ autodev: { tasks }, head }: CampaignState): Verdict {
  const open = tasks.some(({ proof }) => proof === null);
  return { verdict: open ? 'fail' : 'pass', reason: `Tasks: ${proofTally(tasks)}.`, tree: head.tree };
}

export const autodev: Mode = {
  name: 'autodev',
  role: 'implementer',
  next,
  checks: {
    baseline,
    red,
    green,
    'tasks-accounted': accounted,
    'clean-checkout': lastRun,
  },
  intake,
  refresh,
  judgeMerge,
  draft: ({ autodev: { goal, track } }) => (goal && track ? track.plan : null),
  progress,
  closingReport,
  findings,
};
