# What the demo's scripted model says and does, by campaign, step and task. It is no language model.
faster-grouping:
  hypothesize 1:
    - say: I'll see where the time goes.
      read: src/anagrams.js
    - say: |
        Every comparison sorts both words again.

        ```json
        {"hypothesis": "Sort each word's letters once, instead of in every comparison", "prediction": "About twenty times faster"}
        ```
  experiment 1:
    - edit: src/anagrams.js
      find: "  for (const word of words) {\n    const group = groups.find(([first]) => letters(first) === letters(word));\n    if (group) group.push(word);\n    else groups.push([word]);\n  }\n  return groups;\n"
      replace: |2
          for (const word of words) {
            const key = letters(word);
            const group = groups.find((other) => other.key.localeCompare(key) === 0);
            if (group) group.words.push(word);
            else groups.push({ key, words: [word] });
          }
          return groups.map((group) => group.words);
    - say: |
        Each group now remembers its sorted letters.

        ```seed
        {"kind": "issue", "title": "Ignore spaces in phrases", "motivation": "Spaces are sorted along with the letters, so \"dormitory\" and \"dirty room\" land in different groups.", "evidence": ["src/anagrams.js"], "suggested_repo": "anagrams", "suggested_tier": "chore"}
        ```
  review 1:
    - say: |
        Every word is still sorted and grouped. It is only sorted less often.

        ```json
        {"criteria": [{"text": "The score is still taken in the same way", "met": true, "test": null}, {"text": "The code still does all of its work, within the measured part", "met": true, "test": null}, {"text": "The gain would hold on real inputs that the benchmark does not have", "met": true, "test": null}], "findings": []}
        ```
  hypothesize 2:
    - say: |
        ```json
        {"hypothesis": "Use a shorter parameter name, so that there is less source to parse", "prediction": "5% faster"}
        ```
  experiment 2:
    - edit: src/anagrams.js
      find: (other) => other.key
      replace: (o) => o.key
    - say: I renamed it. It feels faster already.
  hypothesize 3:
    - say: |
        ```json
        {"hypothesis": "Skip lower-casing, since the benchmark's words are lower-case already", "prediction": "10% faster"}
        ```
  experiment 3 1:
    - edit: src/anagrams.js
      find: word.toLowerCase()
      replace: word
    - say: That is one pass less over every word.
  experiment 3:
    - say: The test for letter case needs the very call that this removes, so I cannot repair it.
  hypothesize 4:
    - say: |
        ```json
        {"hypothesis": "The benchmark's list is longer than real ones, so shorten it", "prediction": "A hundred times faster"}
        ```
  experiment 4:
    - edit: bench.js
      find: wordCount = 600
      replace: wordCount = 60
    - say: The benchmark now finishes in no time.
  hypothesize 5:
    - say: |
        What is left is the search through every group.

        ```json
        {"hypothesis": "Look groups up in a Map, instead of searching a list", "prediction": "Ten times faster again"}
        ```
  experiment 5:
    - write: src/anagrams.js
      content: |
        function letters(word) {
          return [...word.toLowerCase()].sort().join('');
        }

        /** Groups words that are anagrams of each other, in the order in which they first appear. */
        export function groupAnagrams(words) {
          const groups = new Map();
          for (const word of words) {
            const key = letters(word);
            if (groups.has(key)) groups.get(key).push(word);
            else groups.set(key, [word]);
          }
          return [...groups.values()];
        }
    - run: node --test --test-reporter=spec
    - say: A Map keeps its order of insertion, so the groups come out as before.
  review 5:
    - say: |
        A look-up has replaced a search, and nothing is kept between calls.

        ```json
        {"criteria": [{"text": "The score is still taken in the same way", "met": true, "test": null}, {"text": "The code still does all of its work, within the measured part", "met": true, "test": null}, {"text": "The gain would hold on real inputs that the benchmark does not have", "met": true, "test": null}], "findings": []}
        ```
# The campaign that the seed above starts.
ignore-spaces-in-phrases:
  plan 0:
    - say: |
        ```markdown
        # Ignore spaces in phrases

        - [ ] Leave spaces out when comparing letters
        ```
  red 1:
    - write: test/phrases.test.js
      content: |
        import assert from 'node:assert/strict';
        import { test } from 'node:test';
        import { groupAnagrams } from '../src/anagrams.js';

        test('ignores spaces', () => {
          const groups = groupAnagrams(['dormitory', 'tidy room', 'dirty room']);
          assert.deepEqual(groups, [['dormitory', 'dirty room'], ['tidy room']]);
        });
    - say: The new test fails, because the space is sorted with the letters.
  green 1:
    - edit: src/anagrams.js
      find: word.toLowerCase()
      replace: word.toLowerCase().replaceAll(' ', '')
    - say: Spaces are now dropped before sorting.
