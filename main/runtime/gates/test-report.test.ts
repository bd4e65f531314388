import { describe, expect, test } from 'vitest';
import { limits } from '#shared/limits.ts';
import { readTestReport, readTestReports, withCurrentNames, without } from './test-report.ts';

const read = (...lines: string[]) => {
  const results = readTestReport(`${lines.join('\n')}\n`, '/project');
  return results && { passed: results.passed, failed: results.failed, skipped: results.skipped };
};

describe('JUnit', () => {
  test('from Node, with a file that fails to load', () => {
    expect(
      read(
        '<?xml version="1.0" encoding="utf-8"?><testsuites>',
        '<testsuite name="sums"><testcase name="1 &lt; 2" classname="test"/>',
        '<testcase name="carries" classname="test" failure="no"><failure>at <anonymous></failure></testcase></testsuite>',
        '<testcase name="later" classname="test" failure="no"><skipped type="todo"/><failure/></testcase>',
        '<testcase name="/project/test/b.js" classname="test" failure="test failed"/>',
        '<!-- tests 4 --></testsuites>',
      ),
    ).toEqual({ passed: ['sums > 1 < 2'], failed: ['test/b.js', 'sums > carries'], skipped: ['later'] });
  });

  test('from Vitest, with a file that fails to load', () => {
    expect(
      read(
        '<testsuites name="vitest tests"><testsuite name="a.test.ts">',
        '<testcase classname="a.test.ts" name="sums &gt; adds"><system-out>&lt;failure/&gt;</system-out></testcase>',
        '</testsuite><testsuite name="b.test.ts">',
        '<testcase classname="b.test.ts" name="b.test.ts"><failure message="Cannot find module"/></testcase>',
        '</testsuite></testsuites>',
      ),
    ).toEqual({ passed: ['a.test.ts > sums > adds'], failed: ['b.test.ts'], skipped: [] });
  });

  test('from pytest, with a collection error', () => {
    expect(
      read(
        '<testsuites><testsuite name="pytest">',
        '<testcase classname="" name="tests.test_b"><error message="collection failure">E</error></testcase>',
        '<testcase classname="tests.test_a" name="test_adds[1-2]"/>',
        '<testcase classname="tests.test_a" name="test_soon"><skipped type="pytest.xfail"/></testcase>',
        '</testsuite></testsuites>',
      ),
    ).toEqual({
      passed: ['tests.test_a > test_adds[1-2]'],
      failed: ['tests.test_b'],
      skipped: ['tests.test_a > test_soon'],
    });
  });
});

describe('TAP', () => {
  test('subtests are named after their parent, which is not counted again', () => {
    expect(
      read(
        'TAP version 13',
        '# Subtest: sums',
        '    ok 1 - adds',
        '    not ok 2 - carries',
        '    1..2',
        'not ok 1 - sums',
        'ok 2 - later # SKIP',
        'not ok 3 - /project/test/b.js',
        '1..3',
      ),
    ).toEqual({ passed: ['sums > adds'], failed: ['sums > carries', 'test/b.js'], skipped: ['later'] });
  });

  test('a parent that fails by itself is a failure', () => {
    expect(read('# Subtest: sums', '    ok 1 - adds', '    1..1', 'not ok 1 - sums', '1..1')?.failed).toEqual(['sums']);
  });

  test('it is found after a package manager’s banner, and bailing out is a failure', () => {
    expect(read('', '> test', '> mocha', '', 'ok 1 adds', 'Bail out! No database')).toMatchObject({
      passed: ['adds'],
      failed: ['Bail out! No database'],
    });
  });
});

test('Jest’s JSON, with a file that fails to load', () => {
  const assertionResults = ['passed', 'failed', 'pending'].map((status) => ({ fullName: status, status }));
  const testResults = [
    { name: '/project/a.js', status: 'failed', assertionResults },
    { name: '/project/b.js', status: 'failed', assertionResults: [] },
  ];
  expect(read(JSON.stringify({ testResults }))).toEqual({
    passed: ['a.js > passed'],
    failed: ['a.js > failed', 'b.js'],
    skipped: ['a.js > pending'],
  });
});

test('Cargo’s output, with doctests named without their line', () => {
  expect(
    read(
      'running 3 tests',
      'test sums::adds ... ok',
      'test sums::carries ... FAILED',
      'test slow ... ignored, needs a server',
      'test result: FAILED. 1 passed; 1 failed; 1 ignored',
      'running 1 test',
      'test src/lib.rs - add (line 3) ... ok',
    ),
  ).toEqual({ passed: ['sums::adds', 'src/lib.rs - add'], failed: ['sums::carries'], skipped: ['slow'] });
});

test('Go’s output, with a package that fails to build', () => {
  expect(
    read(
      '=== RUN   TestAdd',
      '--- FAIL: TestAdd (0.00s)',
      '    --- PASS: TestAdd/zero (0.00s)',
      '--- SKIP: TestSlow (0.00s)',
      'FAIL\texample/sums\t0.002s',
      'FAIL\texample [build failed]',
    ),
  ).toEqual({ passed: ['TestAdd/zero'], failed: ['TestAdd', 'example.test'], skipped: ['TestSlow'] });
});

test.for(['', 'All good', '{"testResults": 3}', '{"testRes', 'ok  \texample/sums\t0.002s'])(
  '%j is no report',
  (text) => {
    expect(read(text)).toBeNull();
  },
);

test('a report that was cut short is no report', () => {
  expect(read('<testsuites><testsuite name="a"><testcase name="adds"/><testcase name="carries">')).toBeNull();
});

test('a name is excused only as often as it failed before', () => {
  expect(without(['a', 'a', 'b', 'c'], ['a', 'c', 'c'])).toEqual(['a', 'b']);
});

describe('limits', () => {
  const nested = {
    JUnit: (depth: number) =>
      `${'<testsuite name="a">'.repeat(depth)}<testcase name="b"/>${'</testsuite>'.repeat(depth)}`,
    TAP: (depth: number) =>
      Array.from({ length: depth }, (_, level) => `${'    '.repeat(depth - 1 - level)}ok 1 - a`).join('\n'),
  };

  test.for(['JUnit', 'TAP'])('%s is read up to the limit on nesting, and refused past it', (format) => {
    expect(read(nested[format](limits.testReportDepth))?.passed).toHaveLength(1);
    expect(() => read(nested[format](limits.testReportDepth + 2))).toThrow('deeper than the limit of 100 levels');
  });

  test('a small report whose names would spell out gigabytes is refused', () => {
    const suite = `<testsuite name="${'a'.repeat(1e6)}">${'<testcase name="b"/>'.repeat(5000)}</testsuite>`;
    expect(() => read(suite)).toThrow('64,000,000 characters of names');
  });
});

test('Maven’s reports may follow one another', () => {
  const report = (name: string, body: string) =>
    `<?xml version="1.0"?><testsuite name="a.${name}"><testcase classname="a.${name}" name="t">${body}</testcase></testsuite>`;
  expect(read(report('A', '<system-out><![CDATA[<?xml ?>]]></system-out>') + report('B', '<failure/>'))).toEqual({
    passed: ['a.A > t'],
    failed: ['a.B > t'],
    skipped: [],
  });
});

test('ctest’s tests go by their own names, also where an earlier release stored them', () => {
  const results = read('<testsuite name="(empty)"><testcase name="a" classname="a" status="run"/></testsuite>');
  expect(results?.passed).toEqual(['a']);
  expect(withCurrentNames({ passed: ['(empty) > a'], failed: [], skipped: [] })).toEqual(results);
});

test('the reports of several runners are read as one', () => {
  const reports = ['', 'ok 1 a\n1..1\n', '=== RUN   B\n dial tcp: connection refused\n--- FAIL: B (0s)\n'];
  expect(readTestReports(reports, '/p')).toEqual({
    passed: ['a'],
    failed: ['B'],
    skipped: [],
    lacking: 'connection refused',
  });
});
