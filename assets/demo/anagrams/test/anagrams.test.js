import assert from 'node:assert/strict';
import { test } from 'node:test';
import { groupAnagrams } from '../src/anagrams.js';

test('groups words in the order in which they appear', () => {
  assert.deepEqual(groupAnagrams(['tea', 'bat', 'eat', 'tab', 'cat']), [['tea', 'eat'], ['bat', 'tab'], ['cat']]);
});

test('ignores letter case', () => {
  assert.deepEqual(groupAnagrams(['Listen', 'Silent']), [['Listen', 'Silent']]);
});
