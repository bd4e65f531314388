import type { ProtocolReceipt } from '../schemas/receipt.ts';
import type { SelfReportedLedger } from '../schemas/self-reported.ts';

export const selfReportedNotice =
  'An agent wrote this ledger while directing itself. Belay ran none of these commands, and takes none of it as proof for a merge.';

export const reportedStatusWords: Record<SelfReportedLedger['reported_status'], string> = {
  unfinished: 'It records no ending',
  waiting: 'It says that it is waiting for you',
  ready: 'It says that it finished',
  gave_up: 'It says that it gave up',
  stopped: 'It says that it stopped',
};

export const reportedVerdictWords: Record<ProtocolReceipt['verdict'], string> = {
  pass: 'Says it passed',
  fail: 'Says it failed',
  none: 'No verdict',
};
