import { baseline, judgeMerge } from '#main/runtime/gates/project-checks.ts';
import type { Mode } from '../../director/mode.ts';
import { green } from '../../tasks/green.ts';
import { lastRun } from '../../tasks/last-run.ts';
import { red } from '../../tasks/red.ts';
import { researchChecks } from './checks.ts';
import { chartPicture, resultsTable } from './exports.ts';
import { findings } from './findings.ts';
import { draft, intake, refresh } from './intake.ts';
import { next } from './next.ts';
import { closingReport, progress } from './reports.ts';

export const autoresearch: Mode = {
  name: 'autoresearch',
  role: 'researcher',
  next,
  checks: { baseline, ...researchChecks, 'clean-checkout': lastRun, red, green },
  intake,
  refresh,
  judgeMerge,
  draft,
  progress,
  closingReport,
  findings,
  exports: (state) => ({ 'results.tsv': resultsTable(state), 'chart.svg': chartPicture(state) }),
};
