import { XMLParser } from 'fast-xml-parser';
import { Parser, type Result } from 'tap-parser';
import { z } from 'zod';
import { BelayError, messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { oneLine, plural } from '#shared/text.ts';

/** Test names by outcome. A name can repeat, so these are multisets. */
export interface TestResults {
  passed: string[];
  failed: string[];
  skipped: string[];
}

type Outcome = keyof TestResults;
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
    results[outcome].push(oneLine(name.replaceAll(`${root}/`, '')));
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
      collect([...parts].filter(Boolean).join(' > '), 'skipped' in test ? 'skipped' : failed ? 'failed' : 'passed');
    }
    for (const group of node.testsuites ?? []) visit(group, suites);
    for (const suite of node.testsuite ?? [])
      visit(suite, suite['@_name'] === 'pytest' ? suites : [...suites, suite['@_name'] ?? '']);
  };
  visit(parser.parse(text) as XmlNode, []);
}

function readTap(text: string, collect: Collect): void {
  interface Seen {
    name: string;
    outcome: Outcome;
  }
  const listen = (parser: Parser, report: (test: Seen) => void): void => {
    if (parser.level > limits.testReportDepth) throw tooDeep();
    // A subtest's own points come before the point that names it.
    let children: Seen[] = [];
    parser.on('child', (child: Parser) => listen(child, (test) => children.push(test)));
    parser.on('assert', (point: Result) => {
      const outcome = point.skip || point.todo ? 'skipped' : point.ok ? 'passed' : 'failed';
      for (const child of children) report({ ...child, name: `${point.name} > ${child.name}` });
      const explained = children.length > 0 && (outcome !== 'failed' || children.some((it) => it.outcome === 'failed'));
      if (!explained) report({ name: point.name, outcome });
      children = [];
    });
    parser.on('bailout', (reason: string) => report({ name: `Bail out! ${reason}`, outcome: 'failed' }));
  };
  const parser = new Parser();
  listen(parser, ({ name, outcome }) => collect(name, outcome));
  parser.end(text);
}

const jestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(z.object({ fullName: z.string(), status: z.string() })),
    }),
  ),
});

function readJestJson(text: string, collect: Collect): void {
  for (const file of jestSchema.parse(JSON.parse(text)).testResults) {
    if (file.status === 'failed' && file.assertionResults.every(({ status }) => status !== 'failed'))
      collect(file.name, 'failed');
    for (const { fullName, status } of file.assertionResults) {
      collect(`${file.name} > ${fullName}`, status === 'passed' || status === 'failed' ? status : 'skipped');
    }
  }
}

function readLibtest(text: string, collect: Collect): void {
  for (const [, name = '', word] of text.matchAll(/^test (.+?) \.\.\. (ok|FAILED|ignored)\b/gm)) {
    // A doctest is named after its line, which any edit above it moves.
    collect(name.replace(/ \(line \d+\)/, ''), word === 'ok' ? 'passed' : word === 'FAILED' ? 'failed' : 'skipped');
  }
}

function readGoTest(text: string, collect: Collect): void {
  for (const [, word, name, broken] of text.matchAll(
    /^[ \t]*--- (PASS|FAIL|SKIP): (\S+)|^FAIL\t(\S+) \[\w+ failed\]/gm,
  )) {
    collect(name ?? `${broken}.test`, word === 'PASS' ? 'passed' : word === 'SKIP' ? 'skipped' : 'failed');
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
