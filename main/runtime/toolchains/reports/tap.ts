import { Parser, type Result } from 'tap-parser';
import { limits } from '#shared/limits.ts';
import { isCrash } from './crashes.ts';
import { tooDeep, type Collect, type Outcome, type ReportFormat } from './format.ts';

export const tap: ReportFormat = { looksLike: /^(TAP version \d+|1\.\.\d+|(not )?ok\b(?! *\t))/m, read: readTap };

function tapFailure({ name, diag }: Result): Outcome {
  const details = (diag ?? {}) as Record<string, unknown>;
  if (details.exitCode !== undefined || / exited with a non-zero exit code|^Uncaught exception in /.test(name))
    return 'unloaded';
  if (details.failureType === 'subtestsFailed') return 'failed';
  if (details.code === 'ERR_TEST_FAILURE' && details.name === undefined) return 'crashed';
  const lines = ['name', 'code', 'operator', 'message', 'error', 'stack'].flatMap((key) => {
    const value = details[key];
    return typeof value === 'string' ? `${key}: ${value}` : [];
  });
  return isCrash(lines.join('\n')) ? 'crashed' : 'failed';
}

function readTap(text: string, collect: Collect): void {
  interface Seen {
    name: string;
    outcome: Outcome;
    detail?: string;
  }
  const isFailure = (outcome: Outcome): boolean => outcome !== 'passed' && outcome !== 'skipped';
  const listen = (parser: Parser, report: (test: Seen) => void): void => {
    if (parser.level > limits.testReportDepth) throw tooDeep();
    // A subtest's own points come before the point that names it.
    let children: Seen[] = [];
    parser.on('child', (child: Parser) => listen(child, (test) => children.push(test)));
    parser.on('assert', (point: Result) => {
      const outcome = point.skip || point.todo ? 'skipped' : point.ok ? 'passed' : tapFailure(point);
      for (const child of children) report({ ...child, name: `${point.name} > ${child.name}` });
      const explained = children.length > 0 && (!isFailure(outcome) || children.some((it) => isFailure(it.outcome)));
      if (!explained) report({ name: point.name, outcome, detail: isFailure(outcome) ? textsOf(point) : '' });
      children = [];
    });
    parser.on('bailout', (reason: string) => report({ name: `Bail out! ${reason}`, outcome: 'failed' }));
  };
  const parser = new Parser();
  // Mocha writes a failure's error as plain indented lines, which the parser passes over.
  const fromMocha = new Map(
    [...text.matchAll(/^not ok \d+ (.*)\r?\n(?! +---)((?: {2}.*\r?\n|\r?\n){1,60})/gm)].map(
      ([, name = '', detail = '']) => [name.trim(), detail],
    ),
  );
  listen(parser, ({ name, outcome, detail }) => {
    const plain = outcome === 'failed' ? fromMocha.get(name) : undefined;
    collect(name, plain && isCrash(plain) ? 'crashed' : outcome, plain ?? detail);
  });
  parser.end(text);
}

const textsOf = ({ diag }: Result): string =>
  Object.values((diag ?? {}) as Record<string, unknown>)
    .filter((value) => typeof value === 'string')
    .join('\n');
