import type { SuiteResults } from '#main/runtime/gates/suite-results.ts';
import type { Commands, Settings } from '#shared/schemas/settings.ts';

/** A change to be judged, with the commands and settings that judge it. It knows nothing of campaigns. */
export interface Submission {
  /** Trees. */
  before: string;
  after: string;
  commands: Commands;
  /** Other commands that judge the project, whose scripts are therefore test-side too. */
  gateCommands: string[];
  settings: Pick<Settings, 'folder' | 'test_files' | 'quick_test' | 'proof'>;
  /** How the tests did on `before`. Null without a report of single tests. */
  reference: SuiteResults | null;
  timeoutMs: number;
}

/** What the run of the tests on `after` showed. They passed. */
export interface PassingRun {
  results: SuiteResults | null;
  /** It was `quick_test`, so a test that is missing from `results` may only have been left out. */
  quick: boolean;
}
