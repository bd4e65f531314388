import { XMLParser } from 'fast-xml-parser';
import { limits } from '#shared/limits.ts';
import { isCrash } from './crashes.ts';
import type { Collect, Outcome, ReportFormat } from './format.ts';

/** Several documents may follow one another, as when Maven's reports are put end to end. */
export const junit: ReportFormat = { looksLike: /^\s*<(\?xml|testsuite|!--)/, read: readJUnit };

// What pytest and ctest call the one suite that holds everything.
const unnamedSuites = ['pytest', '(empty)'];

interface XmlNode {
  '@_name'?: string;
  '@_classname'?: string;
  '@_failure'?: string;
  failure?: unknown;
  error?: unknown;
  'system-out'?: unknown;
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
        failed ? JSON.stringify([test.failure, test.error, test['system-out']]) : undefined,
      );
    }
    for (const group of node.testsuites ?? []) visit(group, suites);
    for (const suite of node.testsuite ?? [])
      visit(suite, unnamedSuites.includes(suite['@_name'] ?? '') ? suites : [...suites, suite['@_name'] ?? '']);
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
  if (/^(SEGFAULT|ILLEGAL|NUMERICAL|Timeout)$/.test(message)) return 'crashed';
  if (type === 'subtestsFailed') return 'failed';
  // pytest's body quotes the test's code, so its message is the better witness. A doctest has only a body.
  if (!type && message.includes('[doctest]')) return body.includes('UNEXPECTED EXCEPTION') ? 'crashed' : 'failed';
  const detail = !type && message ? message : `${type}\n${message}\n${body}`;
  return isCrash(detail) ? 'crashed' : 'failed';
}
