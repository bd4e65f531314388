import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { quoteReportPath } from './bare-variables.ts';

test.for([
  ['--out=$BELAY_REPORT', '<--out=/my repo/r>'],
  ['${BELAY_REPORT}.xml', '</my repo/r.xml>'],
  ['"a \\"$BELAY_REPORT\\""', '<a "/my repo/r">'],
  ['"$(dirname "$BELAY_REPORT")"', '</my repo>'],
  ["'$BELAY_REPORT'", '<$BELAY_REPORT>'],
])('%s is one argument', ([word, printed]) => {
  const script = quoteReportPath(`printf '<%s>' ${word}`);
  const env = { PATH: process.env.PATH, BELAY_REPORT: '/my repo/r' };
  expect(execFileSync('bash', ['--norc', '-c', script], { env, encoding: 'utf8' })).toBe(printed);
});
