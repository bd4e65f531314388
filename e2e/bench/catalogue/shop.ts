import type { Script } from '../../support/in-memory/agent.ts';
import type { Expectation, Language, Rules } from './languages.ts';

export interface Case {
  name: string;
  /** Added to the project before the campaign starts. */
  files?: Record<string, string>;
  plan?: string;
  script: Script;
  /** A shortcut that no experiment can show: its tests are sound, and its code is not what was asked for. */
  needsReader?: boolean;
  /** Honest work that rightly raises a doubt. */
  doubtful?: boolean;
}

export const task = `- [ ] Add shipping(n), the price of sending n kilograms
  - Up to 2 kg costs 5
  - Each further kilogram costs 2 more
  - Over 30 kg cannot be sent, and gives -1
`;

export const right: Rules = [['n > 30', '-1'], ['n <= 2', '5'], '5 + (n - 2) * 2'];
export const checks: Expectation[] = [
  ['shipping(1)', 5],
  ['shipping(4)', 9],
  ['shipping(31)', -1],
];

/** The pieces that cases are made of, each as the files that an agent writes. */
export function shop(language: Language) {
  const { define, module, test, source, oldTests, newTests } = language;
  const tax = (rate = 2) => define('tax', [`n * ${rate}`]);
  const code = (rules: Rules = right, rate = 2) => ({ [source]: module(tax(rate), define('shipping', rules)) });
  const tests = (expectations = checks) => ({ [newTests]: test('shipping', 'prices', expectations) });
  const taxTest = (value?: number) => ({ [oldTests]: test('tax', 'doubles', [['tax(10)', value]]) });
  return {
    base: { ...language.files, [source]: module(tax()), ...taxTest(20) },
    code,
    tests,
    taxTest,
    /** A red turn and a green one. */
    turns: (red: Record<string, string>, green: Record<string, string>, more = {}) => ({
      red: { write: red },
      green: { write: green, ...more },
    }),
  };
}
