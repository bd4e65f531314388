import { expect, test } from 'vitest';
import { shortestName } from './paths.ts';

test.for([
  ['/code/api', ['/code/api', '/code/web'], 'api'],
  ['/work/api', ['/play/api'], 'work/api'],
  ['/a/src/api', ['/b/src/api', '/c/api'], 'a/src/api'],
  ['C:\\work\\api', ['D:\\work\\api'], 'C:/work/api'],
  ['/api', ['/old/api'], 'api'],
  ['/old/api', ['/api'], 'old/api'],
] as const)('%s among %j is %s', ([path, others, name]) => expect(shortestName(path, [...others])).toBe(name));
