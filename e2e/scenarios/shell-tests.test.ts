import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';

// Projects whose tests are plain scripts: no per-test report, so only exit codes and files are judged.

const once = '[failcount]\nred_phase_threshold = 1\ngreen_phase_threshold = 1\n';
const eachScript = `test = 'for t in test/*.sh; do sh "$t" || exit; done'\n${once}`;
const shellProject = (files) =>
  new Project({ 'belay.toml': eachScript, 'test/zero.sh': 'test -e src/zero.js\n', ...files });
const greeter = { write: { 'bin/greet': '#!/bin/sh\necho hello\n' }, sh: 'chmod +x bin/greet' };
const lastFailure = (rows) => rows.findLast(({ type }) => type === 'step_failed').reason;

test('a test that calls a program which does not exist yet is red', async () => {
  await using project = shellProject({});
  project.script({ red: { write: { 'test/greet.sh': 'bin/greet\n' } }, green: greeter });
  expect((await project.run()).proofs).toEqual(['proven']);
});

test('the one script that holds the tests can be given the red test', async () => {
  await using project = shellProject({ 'belay.toml': `test = "sh test.sh"\n${once}`, 'test.sh': 'true\n' });
  project.script({ red: { write: { 'test.sh': 'bin/greet | grep hello\n' } }, green: greeter });
  expect((await project.run()).proofs).toEqual(['proven']);
});

test('a script that package.json calls is part of the yardstick', async () => {
  await using project = shellProject({
    'belay.toml': once,
    'package.json': '{ "scripts": { "test": "sh -e tools/all.sh" } }',
    'tools/all.sh': 'for t in test/*.sh; do sh "$t"; done\n',
  });
  project.script({ red: { write: { 'test/greet.sh': 'false\n' } }, green: { write: { 'tools/all.sh': 'true\n' } } });
  const { json, rows } = await project.run();
  expect([json.signal, lastFailure(rows)]).toEqual(['green_phase', expect.stringContaining('tools/all.sh changed')]);
});

test('tests that come to pass with no change to the source prove nothing', async () => {
  await using project = shellProject({});
  project.script({
    red: { write: { 'test/greet.sh': 'test -e test/greeting\n' } },
    green: { write: { 'test/greeting': '' } },
  });
  expect((await project.run()).proofs).toEqual(['checked']);
});

test('output that only speaks of a full disk is not red, and does not end the campaign', async () => {
  await using project = shellProject({ 'belay.toml': eachScript.replace(once, '') });
  const complaint = 'echo No space left on device; exit 1\n';
  project.script({
    'red 1 1': { write: { 'test/greet.sh': complaint } },
    'red 1 2': { write: { 'test/greet.sh': 'sh bin/greet\n' } },
    'green 1 1': { write: { 'bin/greet': complaint } },
    'green 1 2': greeter,
  });
  const { proofs, rows } = await project.run();
  expect(proofs).toEqual(['proven']);
  expect(rows.filter(({ type }) => type === 'step_failed').map(({ step }) => step)).toEqual(['red', 'green']);
});
