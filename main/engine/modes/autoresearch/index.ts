import { judgeMerge } from '#main/runtime/gates/project-checks.ts';
import type { Mode } from '../../director/mode.ts';
import { taskChecks } from '../../tasks/checks.ts';
import { stuck } from '../../tasks/stuck.ts';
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
  stuck,
  checks: { ...taskChecks, ...researchChecks },
  commands: ({ research: { spec } }) => [spec?.measure, spec?.holdout].flatMap((command) => command ?? []),
  intake,
  refresh,
  judgeMerge,
  draft,
  progress,
  closingReport,
  findings,
  exports: (state) => ({ 'results.tsv': resultsTable(state), 'chart.svg': chartPicture(state) }),
};
