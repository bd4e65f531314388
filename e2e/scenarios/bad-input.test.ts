import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { planPath } from '../support/starter-files.ts';

const run = ['run', 'maths'];
const emptyFolder = (project) => (mkdirSync(join(project.folder, 'empty')), join(project.folder, 'empty'));

const cases: Record<string, [(project: Project) => string[], string, RegExp]> = {
  'not a repository': [(it) => [...run, '--repo', emptyFolder(it)], 'not_a_repository', /git init/],
  'no commits': [
    (it) => (it.git('init', emptyFolder(it)), [...run, '--repo', join(it.folder, 'empty')]),
    'no_commits',
    /first commit/,
  ],
  'an unknown base': [() => [...run, '--base', '--help-me'], 'unknown_base', /no branch "--help-me"/],
  'an unknown track': [() => ['run', 'physics'], 'unknown_track', /Its tracks are: maths/],
  'an empty track': [(it) => (it.write({ [planPath]: '# Soon' }), run), 'bad_track', /plan\.md has no tasks.*- \[ \]/],
  'a finished track': [(it) => (it.write({ [planPath]: '- [x] Done' }), run), 'bad_track', /no open task/],
  'a plan in UTF-16': [
    (it) => (it.write({ [planPath]: Buffer.from('\uFEFF- [ ] A', 'utf16le') }), run),
    'bad_track',
    /Save it as UTF-8/,
  ],
  'a huge plan': [(it) => (it.write({ [planPath]: 'x'.repeat(2 ** 21) }), run), 'bad_track', /larger than the limit/],
  'broken TOML': [
    (it) => (it.write({ 'belay.toml': '\ntest = npm test' }), run),
    'bad_settings',
    /belay\.toml: line 2/,
  ],
  'an unknown key': [
    (it) => (it.write({ 'belay.toml': '[failcount]\nred = 1' }), run),
    'bad_settings',
    /unknown key failcount\.red.*red_phase_threshold/,
  ],
  'a wrong value': [
    (it) => (it.write({ 'belay.toml': 'checks = "lint"' }), run),
    'bad_settings',
    /checks: expected a list/,
  ],
  'a grant in the repository': [
    (it) => (it.write({ 'belay.toml': 'read = ["~"]' }), run),
    'bad_settings',
    /read.*Move it to .*config\.toml/,
  ],
  'an unknown agent': [
    () => [...run, '--agent', 'nobody'],
    'missing_agent',
    /opencode, claude, codex, gemini, scripted/,
  ],
  'a missing agent': [
    (it) => (it.configure({ agents: { scripted: { command: ['no-such-agent'] } } }), run),
    'missing_agent',
    /agents\.scripted\.command/,
  ],
  'no model': [() => [...run, '--agent', 'opencode'], 'missing_model', /ANTHROPIC_API_KEY/],
  'no track': [() => ['run'], 'usage', /track or --goal/],
  'an unknown flag': [() => [...run, '--fast'], 'usage', /--fast/],
  'an unknown command': [() => ['fly'], 'usage', /no command "fly"/],
  'an unknown campaign': [() => ['merge', '../x'], 'unknown_campaign', /belay status/],
};

test.for(Object.keys(cases))('%s is exit 2, with the remedy and nothing made', async (name) => {
  await using project = new Project();
  const [arrange, code, remedy] = cases[name];
  const { exitCode, json, stderr } = await project.belay(...arrange(project));
  expect([exitCode, json.error.code]).toEqual([2, code]);
  expect(json.error.message).toMatch(remedy);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(`${project.repo}.belay`)).toBe(false);
});

test('a plan cannot send control codes to the terminal', async () => {
  await using project = new Project({ [planPath]: '- [ ] Look \x1b]0;owned\x07\x1b[2Jhere' });
  expect((await project.spawn('tracks')).stdout).toContain('[ ]  1  Look here');
});
