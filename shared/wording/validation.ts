import type { z } from 'zod';
import { capitalize, plural } from '../text.ts';
import { isSettingKey, settingLabels } from './settings.ts';

const typeWords: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a table',
  record: 'a table',
};

const fieldLabels: Record<string, string> = {
  parallel: 'Campaigns at once',
  baseUrl: 'The address',
  text: 'The text',
  hint: 'The hint',
  goal: 'The goal',
};

const notEmpty = 'expected some text';

function bound(origin: string, limit: number | bigint, words: string): string {
  if (origin === 'string') return `${words} ${plural(Number(limit), 'character')}`;
  return origin === 'array' ? `${words} ${plural(Number(limit), 'item')}` : `a number of ${words} ${limit}`;
}

/** For the `error` option of a parse. A schema's own messages come first, and begin with "expected" too. */
export const plainIssues: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${typeWords[issue.expected] ?? issue.expected}`;
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return notEmpty;
      if (issue.origin === 'number' && !issue.inclusive) return `expected a number above ${issue.minimum}`;
      return `expected ${bound(issue.origin, issue.minimum, 'at least')}`;
    case 'too_big':
      return `expected ${bound(issue.origin, issue.maximum, 'at most')}`;
    case 'invalid_value':
      return `expected one of: ${issue.values.map(String).join(', ')}`;
    case 'invalid_format':
      return issue.format === 'url' ? 'expected a URL that starts with https:// or http://' : 'expected another form';
    default:
      return undefined;
  }
};

/** A sentence about something that was typed, which calls the field what the screen does. */
export function describeInput({ path, message }: z.core.$ZodIssue): string {
  const key = path.findLast((it) => typeof it === 'string') ?? 'input';
  const label = isSettingKey(key) ? settingLabels[key] : (fieldLabels[key] ?? capitalize(key.replaceAll('_', ' ')));
  const line = path.at(-1);
  const field = typeof line === 'number' ? `${label}, entry ${line + 1},` : label;
  if (message === notEmpty) return `${field} cannot be empty.`;
  const verb = message.startsWith('expected at most') ? 'can hold' : 'needs';
  return message.startsWith('expected ')
    ? `${field} ${verb} ${message.slice('expected '.length)}.`
    : `${field.replace(/,$/, '')}: ${message.replace(/\.$/, '')}.`;
}
