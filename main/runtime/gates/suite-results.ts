import type { TestResults } from './test-report.ts';

/** `accounted` says that no exit code is left that the named failures do not explain. */
export interface SuiteResults extends TestResults {
  accounted?: boolean;
}
