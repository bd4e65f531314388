const json = (value: unknown) => `Done.\n\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\`\n`;
const jestTest = (title: string, status: string) => ({
  ancestorTitles: ['sum'],
  title,
  fullName: `sum ${title}`,
  status,
  failureMessages: ['TypeError: no'],
});

/** Well-formed input of each kind, for the fuzzer to damage. */
export const samples = {
  checklists: [
    '# Plan\n\n## Parser\n\n- [x] 1. Read a line\n- [ ] 2. Read **fields**\n  - [ ] A quote\n- [>] 2.1 More\n1. [~] T012 [manual] Try it\n',
    '\uFEFF* [ ] Task: one\r\n\r\n```md\r\n- [ ] hidden\r\n```\r\n<!-- - [ ] hidden -->\r\n• [] US-3 two\r\n',
    '- [ ] 1. [P] One\n- [ ] 1.1 (P) Part\n- [ ] 2. Two (depends on 1.1)\n- [ ] 3. Three\n  - **Needs:** 1-2, task 1 (why)\n  - Needs:\n    - 2\n',
  ],
  stories: [
    JSON.stringify(
      {
        project: 'Shop',
        userStories: [
          { id: 'US-1', title: 'One', acceptanceCriteria: ['a'], passes: false },
          { id: 2, title: 'Two' },
        ],
      },
      null,
      1,
    ),
  ],
  reports: [
    '<?xml version="1.0"?>\n<testsuites><testsuite name="a" file="/work/a.js"><testcase classname="a" name="one &amp; two"/><testcase name="three"><failure type="AssertionError" message="no"><![CDATA[at a.js]]></failure></testcase><testcase name="four"><skipped/></testcase></testsuite></testsuites>',
    JSON.stringify({
      testResults: [
        {
          name: '/work/a.test.js',
          status: 'failed',
          message: 'no',
          assertionResults: [jestTest('adds', 'passed'), jestTest('fails', 'failed')],
        },
      ],
    }),
    'TAP version 13\n# Subtest: a\n    ok 1 - inner\n    1..1\nok 1 - a\nnot ok 2 - b\n  ---\n  error: no\n  ...\nok 3 - c # SKIP\n1..3\n',
    "running 2 tests\ntest a::one ... ok\ntest a::two ... FAILED\n\n---- a::two stdout ----\nthread 'a::two' panicked at src/lib.rs:3:5:\nassertion failed\n\ntest result: FAILED. 1 passed; 1 failed\n",
    '=== RUN   TestOne\n--- PASS: TestOne (0.00s)\n=== RUN   TestTwo\n    --- FAIL: TestTwo/sub (0.00s)\npanic: no\nFAIL\texample.com/a\t0.01s\nok  \texample.com/b\t0.01s\n',
  ],
  replies: [
    json({ through: '3', changed_tests: 'The task renames it' }),
    'I cannot.\n`{"blocked": "There is no key"}`.',
    json({ hypothesis: 'Cache it', prediction: '10% less' }),
    json({ measure: 'node bench.js', metric: 'ms', direction: 'lower', editable: ['src/**'], pattern: 'took (\\d+)' }),
    json({
      criteria: [{ text: 'It adds', met: true, test: 'adds' }],
      findings: [{ path: 'a.js', line: 2, text: 'Off by one' }],
    }),
    'Here is the plan.\n\n````markdown\n# Plan\n\n- [ ] One\n````\n',
  ],
  metrics: ['warming up\nms: 12.5\n', 'ms = -1.5e3 milliseconds\r\n', 'progress 10%\rms: 1,234.5 ms/op\n'],
};
