import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';

// Projects whose tests are plain scripts: no per-test report, so only exit codes and files are judged.

const once = '[failcount]\nred_phase_threshold = 1\ngreen_phase_threshold = 1\n';
const eachScript = `test = 'for t in test/*.sh; do sh "$t" || exit; done'\n${once}`;
const greeter = { write: { 'bin/greet': '#!/bin/sh\necho hello\n' }, sh: 'chmod +x bin/greet' };

test('a test that calls a program which does not exist yet is red', async () => {
  await using project = new Project({ 'belay.toml': eachScript, 'test/zero.sh': 'test -e src/zero.js\n' });
  project.script({ red: { write: { 'test/greet.sh': 'bin/greet\n' } }, green: greeter });
  expect((await project.run()).proofs).toEqual(['proven']);
});
