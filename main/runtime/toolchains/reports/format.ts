import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';

export type Outcome = 'passed' | 'failed' | 'skipped' | 'crashed' | 'unloaded';

/** `detail` is what the report says of a failure. */
export type Collect = (name: string, outcome: Outcome, detail?: string) => void;

export interface ReportFormat {
  looksLike: RegExp;
  read: (text: string, collect: Collect) => void;
}

export const pastLimit = (how: string): BelayError => new BelayError('environment', `The test report ${how}.`);
export const tooDeep = (): BelayError =>
  pastLimit(`is nested deeper than the limit of ${limits.testReportDepth} levels. Flatten its suites`);
