import { expect, test, vi } from 'vitest';
import { changesOf, linesAnchor } from './anchors.ts';

// The viewer asks which browser it is in as it loads.
vi.stubGlobal('navigator', { userAgent: '', platform: '' });
const { parseDiffFromFile } = await import('@pierre/diffs');
vi.unstubAllGlobals();

const file = { path: 'new', oldPath: 'old', after: {} };
const side = (letters) => ({ name: 'it', contents: letters.replace(/\w/g, '$&\n') });
const diffOf = (before, after) => parseDiffFromFile(side(before), side(after));
const anchor = (diff, lines, split = false) => linesAnchor(file, diff, lines, { from: 'from', to: 'to', split });

test('a selection keeps every line between its ends, whichever way it was dragged', () => {
  const diff = diffOf('abcdefghij', 'abcdefgXYZj');
  const whole = { commit: 'to', path: 'new', side: 'additions', start: 8, end: 9, removed: 2, code: '-h\n-i\n+X\n+Y' };
  expect(anchor(diff, { start: 8, side: 'deletions', end: 9, endSide: 'additions' })).toEqual(whole);
  expect(anchor(diff, { start: 9, side: 'additions', end: 8, endSide: 'deletions' })).toEqual(whole);
  expect(anchor(diff, { start: 7, end: 8, side: 'additions' }).code).toBe(' g\n-h\n-i\n+X');
  expect(anchor(diff, { start: 7, end: 8, side: 'additions' }, true).code).toBe('g\nX');
});

test('only a line that was removed lies on the old side', () => {
  const diff = diffOf('abc', 'Xab');
  expect(anchor(diff, { start: 2, end: 2, side: 'deletions' }, true)).toMatchObject({ side: 'additions', start: 3 });
  expect(anchor(diff, changesOf(diff)[1])).toEqual({
    commit: 'from',
    path: 'old',
    side: 'deletions',
    start: 3,
    end: 3,
    code: 'c',
  });
});

test.for([
  ['abcdefgh', 'abcdef', ['g\nh']],
  ['ab', '', ['a\nb']],
  ['', 'ab', ['a\nb']],
  ['abcdefghijklmnop', 'XbcdefghijklmnoYp', ['-a\n+X', 'Y']],
])('the changes from %j to %j can each be commented on', ([before, after, codes]) => {
  const diff = diffOf(before, after);
  expect(changesOf(diff).map((lines) => anchor(diff, lines).code)).toEqual(codes);
});
