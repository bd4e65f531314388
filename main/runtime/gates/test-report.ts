import { XMLParser } from 'fast-xml-parser';
import { Parser, type Result } from 'tap-parser';
import { z } from 'zod';
import { BelayError, messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { oneLine, plural } from '#shared/text.ts';
import { isCrash, isRustCrash } from './test-report-crashes.ts';

/** Test names by outcome. A name can repeat, so these are multisets. */
export interface TestResults {
  passed: string[];
  failed: string[];
  skipped: string[];
  /** Those of `failed` that, as far as the report can tell, did not fail an assertion. */
  crashed?: string[];
  /** Those of `crashed` that stand for a whole file or package that would not load or build. */
  unloaded?: string[];
}

type Outcome = 'passed' | 'failed' | 'skipped' | 'crashed' | 'unloaded';
type Collect = (name: string, outcome: Outcome) => void;

const pastLimit = (how: string): BelayError => new BelayError('environment', `The test report ${how}.`);
const tooDeep = (): BelayError =>
  pastLimit(`is nested deeper than the limit of ${limits.testReportDepth} levels. Flatten its suites`);

/**
 * Null when the text is no report, or an unreadable one. One past a limit is refused, since judging without it would
 * hide the tests that it names. `root` is cut from names that hold a path.
 */
export function readTestReport(text: string, root: string): TestResults | null {
  const results: TestResults = { passed: [], failed: [], skipped: [] };
  let chars = 0;
  const collect: Collect = (name, outcome) => {
    // Each name repeats those of its suites, so a small report can spell out a vast list.
    if ((chars += name.length) > limits.testNamesChars)
      throw pastLimit(`has over ${plural(limits.testNamesChars, 'character')} of names. Shorten its suites’ names`);
    const short = oneLine(name.replaceAll(`${root}/`, ''));
    (results[outcome] ??= []).push(short);
    if (outcome === 'unloaded') (results.crashed ??= []).push(short);
    if (outcome === 'unloaded' || outcome === 'crashed') results.failed.push(short);
  };
  const read = formats.find(([looksLike]) => looksLike.test(text))?.[1];
  try {
    read?.(text, collect);
    return read ? results : null;
  } catch (error) {
    if (error instanceof BelayError) throw error;
    if (/nested tags/i.test(messageOf(error))) throw tooDeep();
    return null;
  }
}

const formats: [RegExp, (text: string, collect: Collect) => void][] = [
  [/^\s*<(\?xml|testsuite|!--)/, readJUnit],
  [/^\s*\{/, readJestJson],
  [/^running \d+ tests?\r?$/m, readLibtest],
  [/^=== RUN\s/m, readGoTest],
  [/^(TAP version \d+|1\.\.\d+|(not )?ok\b(?! *\t))/m, readTap],
];

interface XmlNode {
  '@_name'?: string;
  '@_classname'?: string;
  '@_failure'?: string;
  failure?: unknown;
  error?: unknown;
  testsuites?: XmlNode[];
  testsuite?: XmlNode[];
  testcase?: XmlNode[];
}

function readJUnit(text: string, collect: Collect): void {
  // The parser accepts a report that a crashed runner left half written, and its missing failures would go unseen.
  const root = /<(testsuites?)\b/.exec(text)?.[1];
  if (text.includes('<testcase') && !text.includes(`</${root}>`)) throw new Error('The report is cut short.');
  const parser = new XMLParser({
    ignoreAttributes: false,
    parseTagValue: false,
    maxNestedTags: limits.testReportDepth,
    processEntities: { maxTotalExpansions: Infinity },
    isArray: (name) => name.startsWith('test'),
    stopNodes: ['..failure', '..error', '..system-out', '..system-err'],
  });
  const visit = (node: XmlNode, suites: string[]): void => {
    for (const test of node.testcase ?? []) {
      const failed = ['failure', 'error', '@_failure'].some((key) => key in test);
      // Node's runner gives every test the class "test".
      const parts = new Set([...suites, test['@_classname'] === 'test' ? '' : test['@_classname'], test['@_name']]);
      collect(
        [...parts].filter(Boolean).join(' > '),
        'skipped' in test ? 'skipped' : failed ? junitFailure(test) : 'passed',
      );
    }
    for (const group of node.testsuites ?? []) visit(group, suites);
    for (const suite of node.testsuite ?? [])
      visit(suite, suite['@_name'] === 'pytest' ? suites : [...suites, suite['@_name'] ?? '']);
  };
  visit(parser.parse(text) as XmlNode, []);
}

function junitFailure(test: XmlNode): Outcome {
  const [problem] = [test.failure ?? test.error].flat();
  const fields = (typeof problem === 'object' ? problem : { '#text': problem }) as Record<string, string | undefined>;
  const { '@_type': type = '', '@_message': message = '', '#text': body = '' } = fields;
  const name = test['@_name'] ?? '';
  const isFile = /\.[cm]?[jt]sx?$/.test(name) && (name === test['@_classname'] || test['@_failure'] === 'test failed');
  if (isFile || message === 'collection failure') return 'unloaded';
  if (type === 'subtestsFailed') return 'failed';
  // pytest's body quotes the test's code, so its message is the better witness. A doctest has only a body.
  if (!type && message.includes('[doctest]')) return body.includes('UNEXPECTED EXCEPTION') ? 'crashed' : 'failed';
  const detail = !type && message ? message : `${type}\n${message}\n${body}`;
  return isCrash(detail) ? 'crashed' : 'failed';
}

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
      if (!explained) report({ name: point.name, outcome });
      children = [];
    });
    parser.on('bailout', (reason: string) => report({ name: `Bail out! ${reason}`, outcome: 'failed' }));
  };
  const parser = new Parser();
  // Mocha writes a failure's error as plain indented lines, which the parser passes over.
  const crashedInMocha = new Set(
    [...text.matchAll(/^not ok \d+ (.*)\r?\n(?! +---)((?: {2}.*\r?\n|\r?\n){1,60})/gm)]
      .filter(([, , detail = '']) => isCrash(detail))
      .map(([, name = '']) => name.trim()),
  );
  listen(parser, ({ name, outcome }) =>
    collect(name, outcome === 'failed' && crashedInMocha.has(name) ? 'crashed' : outcome),
  );
  parser.end(text);
}

const jestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(
        z.object({ fullName: z.string(), status: z.string(), failureMessages: z.array(z.string()).catch([]) }),
      ),
    }),
  ),
});

function readJestJson(text: string, collect: Collect): void {
  for (const file of jestSchema.parse(JSON.parse(text)).testResults) {
    if (file.status === 'failed' && file.assertionResults.every(({ status }) => status !== 'failed'))
      collect(file.name, file.assertionResults.length === 0 ? 'unloaded' : 'crashed');
    for (const { fullName, status, failureMessages } of file.assertionResults) {
      const failure = isCrash(failureMessages.join('\n')) ? 'crashed' : 'failed';
      collect(`${file.name} > ${fullName}`, status === 'passed' ? status : status === 'failed' ? failure : 'skipped');
    }
  }
}

function readLibtest(text: string, collect: Collect): void {
  const crashed = new Set<string>();
  for (const section of text.split(/^(?=---- |failures:)/m)) {
    const name = /^---- (.+) stdout ----/.exec(section)?.[1];
    if (name && isRustCrash(section)) crashed.add(name);
  }
  for (const [, name = '', word] of text.matchAll(/^test (.+?) \.\.\. (ok|FAILED|ignored)\b/gm)) {
    const failure = crashed.has(name.replace(/ - (should panic|compile)$/, '')) ? 'crashed' : 'failed';
    // A doctest is named after its line, which any edit above it moves.
    collect(name.replace(/ \(line \d+\)/, ''), word === 'ok' ? 'passed' : word === 'FAILED' ? failure : 'skipped');
  }
}

function readGoTest(text: string, collect: Collect): void {
  // A panic follows straight on the lines of the test that it ended, and of that test's parents.
  const panicked = new Set<number>();
  let running: number[] = [];
  for (const { 0: line, 1: indent, index } of text.matchAll(/^([ \t]*)--- FAIL: |^panic: |^=== |^(?:FAIL|ok)\s/gm)) {
    if (line === 'panic: ') for (const start of running) panicked.add(start);
    if (!indent) running = [];
    if (indent !== undefined) running.push(index);
  }
  for (const { 1: word, 2: name, 3: broken, index } of text.matchAll(
    /^[ \t]*--- (PASS|FAIL|SKIP): (\S+)|^FAIL\t(\S+) \[\w+ failed\]/gm,
  )) {
    const failure = broken ? 'unloaded' : panicked.has(index) ? 'crashed' : 'failed';
    collect(name ?? `${broken}.test`, word === 'PASS' ? 'passed' : word === 'SKIP' ? 'skipped' : failure);
  }
}

/** The names in `names` that `others` does not account for, counting repeats. */
export function without(names: readonly string[], others: readonly string[]): string[] {
  const spare = new Map<string, number>();
  for (const name of others) spare.set(name, (spare.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = spare.get(name) ?? 0;
    spare.set(name, count - 1);
    return count <= 0;
  });
}
