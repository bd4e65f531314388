import { judgeMerge } from '#main/runtime/gates/project-checks.ts';
import type { Verdict } from '#main/runtime/gates/verdict.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { proofTally } from '#shared/wording/campaign.ts';
import type { Mode } from '../../director/mode.ts';
import { taskChecks } from '../../tasks/checks.ts';
import { taskProgress } from '../../tasks/progress.ts';
import { stuck } from '../../tasks/stuck.ts';
import { findings } from './findings.ts';
import { intake, refresh } from './intake.ts';
import { next } from './next.ts';
import { closingReport } from './reports.ts';

function accounted({ work: { tasks }, head }: LaneState): Verdict {
  const open = tasks.some(({ proof }) => proof === null);
  return { verdict: open ? 'fail' : 'pass', reason: `Tasks: ${proofTally(tasks)}.`, tree: head.tree };
}

export const autodev: Mode = {
  name: 'autodev',
  role: 'implementer',
  next,
  stuck,
  checks: { ...taskChecks, 'tasks-accounted': accounted },
  intake,
  refresh,
  judgeMerge,
  draft: ({ work: { goal, track } }) => (goal && track ? track.plan : null),
  progress: taskProgress,
  closingReport,
  findings,
};
