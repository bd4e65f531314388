import { expect, test } from 'vitest';
import { withAgentWords } from './agent-words.ts';

const closingOf = (text) => withAgentWords({ task: '1', declared: {} }, { text, step: 'green' }).closing?.['1'];

test.for([
  ['on one line', '```json {"changed_tests": "Renamed"} ```'],
  ['in a fence', '```json\n{"changed_tests": "Renamed"}\n```'],
  ['over several lines', '```JSON\r\n{\r\n  "changed_tests": "Renamed"\r\n}\r\n```\r\n'],
  ['that is never closed', '```json\n{\n  "changed_tests": "Renamed"\n}'],
  ['with no fence', '{"changed_tests": "Renamed"}'],
])('a reply %s is no part of the closing words', ([, reply]) => {
  expect(closingOf(`Renamed the option.\n${reply}`)).toBe('Renamed the option.');
  expect(closingOf(reply)).toBeUndefined();
});
