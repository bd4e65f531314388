import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { BelayError } from '#shared/errors.ts';
import { settleJournal } from '#main/services/delivery/journal.ts';
import { landSafely } from '#main/services/delivery/land-safely.ts';
import { land, type Landing } from '#main/services/delivery/landing.ts';

const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'belay-landing-')));
const repo = join(folder, 'repo');
const { PATH } = process.env;
const realGit = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
const git = (...args: string[]) =>
  execFileSync(realGit, args, { cwd: repo, encoding: 'latin1', stdio: 'pipe' }).trimEnd();

// Names are Latin-1 here, so that the one that is not UTF-8 stays that way.
const at = (path: string) => Buffer.from(join(repo, path), 'latin1');
const plan = '- [ ] Same\n- [ ] Same\n';
const tick = (text: string) => text.replace('[ ] Same\n- [ ]', '[ ] Same\n- [x]');
const files = {
  base: { kept: 'k\n', edited: 'old\n', removed: 'r\n', 'was-file': 'f\n', 'was-folder/a': 'a\n', 'tracked.md': plan },
  merged: {
    kept: 'k\n',
    edited: 'new\n',
    'was-file/a': 'a\n',
    'was-folder': 'f\n',
    'new/deep/added': 'a\n',
    '-odd\n\xe9': 'o\n',
    'tracked.md': tick(plan),
    'untracked.md': tick(plan),
  },
};
let base: string;
let merged: string;

/** Writes a file, as a user would, over whatever stands in its way. */
function put(path: string, text: string) {
  for (let above = dirname(path); above !== '.'; above = dirname(above))
    if (fs.existsSync(at(above)) && !fs.statSync(at(above)).isDirectory()) fs.rmSync(at(above));
  fs.rmSync(at(path), { recursive: true, force: true });
  fs.mkdirSync(at(dirname(path)), { recursive: true });
  fs.writeFileSync(at(path), text);
}

function withPath(path: string, ...args: string[]) {
  const input = Buffer.from(`${path}\0`, 'latin1');
  execFileSync(realGit, ['update-index', ...args, '-z', '--stdin'], { cwd: repo, input, stdio: 'pipe' });
}

function readFolder(path: string): [string, string][] {
  return fs.readdirSync(at(path), 'latin1').flatMap((name): [string, string][] => {
    const inner = join(path, name);
    if (name === '.git') return [];
    return fs.lstatSync(at(inner)).isDirectory() ? readFolder(inner) : [[inner, fs.readFileSync(at(inner), 'utf8')]];
  });
}

function snapshot() {
  const entries = git('ls-files', '--stage', '-z').split('\0').filter(Boolean);
  const input = entries.map((entry) => `${entry.split(' ')[1]}\n`).join('');
  const blobs = execFileSync(realGit, ['cat-file', '--batch=@@'], { cwd: repo, input, encoding: 'utf8' }).split('@@\n');
  return {
    head: git('rev-parse', 'HEAD'),
    working: Object.fromEntries(readFolder('.')),
    staged: Object.fromEntries(entries.map((entry, index) => [entry.split('\t')[1], blobs[index + 1].slice(0, -1)])),
    leftovers: fs.readdirSync(join(repo, '.git')).filter((name) => /\.(lock|belay)$/.test(name)),
  };
}

type Snapshot = ReturnType<typeof snapshot>;

function move(direction: Landing['direction'], path = 'tracked.md'): Landing {
  const [from, to] = direction === 'merge' ? [base, merged] : [merged, base];
  const planBackup = join(folder, 'state', 'plan');
  return { repo, branch: 'trunk', from, to, direction, plan: { path, tasks: ['1 Same'] }, planBackup };
}

function reset() {
  vi.stubEnv('PATH', PATH);
  for (const name of ['repo', 'state']) fs.rmSync(join(folder, name), { recursive: true, force: true });
  execFileSync('cp', ['-a', join(folder, 'fresh'), repo]);
}

beforeAll(() => {
  vi.stubEnv('HOME', folder);
  vi.stubEnv('BELAY_HOME', join(folder, 'state'));
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  fs.writeFileSync(join(folder, '.gitconfig'), '[user]\nname = Test User\nemail = user@example.com\n');
  fs.mkdirSync(repo);
  git('init', '--template=', '--initial-branch=trunk');
  [base, merged] = Object.values(files).map((tree) => {
    git('rm', '-rq', '--ignore-unmatch', '.');
    for (const [path, text] of Object.entries(tree)) put(path, text);
    git('add', '--all');
    git('commit', '--message=Files');
    return git('rev-parse', 'HEAD');
  });
  git('reset', '--hard', base);
  fs.renameSync(repo, join(folder, 'fresh'));
});
beforeEach(reset);
afterAll(() => {
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true, force: true });
});

const deeds = {
  write: put,
  stage(path: string, text: string) {
    put(path, text);
    withPath(path, '--add', '--replace');
  },
  stageOnly(path: string, text: string) {
    deeds.stage(path, text);
    fs.rmSync(at(path));
  },
  stageAndEdit(path: string, text: string) {
    deeds.stage(path, `${text}staged\n`);
    put(path, text);
  },
  ignore(path: string, text: string) {
    put(path, text);
    put('.git/info/exclude', '*\n');
  },
  hide(path: string, text: string) {
    put(path, text);
    if (path in snapshot().staged) withPath(path, '--assume-unchanged');
  },
  remove: (path: string) => fs.existsSync(at(path)) && fs.rmSync(at(path), { recursive: true }),
  unstage: (path: string) => withPath(path, '--force-remove'),
};

const touched = [...Object.keys({ ...files.base, ...files.merged }), 'new', 'was-folder/b', 'was-file/b', 'removed/b'];
const places = fc.oneof(fc.constantFrom(...touched), fc.constantFrom('kept', 'mine', 'new/mine'), fc.constant('plan'));
const edits = fc.array(fc.tuple(fc.constantFrom(...Object.keys(deeds)), places), { maxLength: 3, size: 'max' });

/** Clean files move, and the user's stay. So does a plan that they wrote in, give or take its ticks. */
function expectedAfter(before: Snapshot, direction: Landing['direction'], planPath: string, after: Snapshot) {
  const [from, to] = direction === 'merge' ? [files.base, files.merged] : [files.merged, files.base];
  const moved = (place: 'working' | 'staged') => {
    const expected = (path: string) => {
      const [was, is] = [before[place][path], after[place][path]];
      if (path !== planPath) return was === from[path] ? to[path] : was;
      return !was?.includes('mine') || tick(is ?? '') === tick(was) ? is : was;
    };
    return Object.fromEntries(Object.keys({ ...before[place], ...from, ...to }).map((path) => [path, expected(path)]));
  };
  return { head: move(direction).to, working: moved('working'), staged: moved('staged'), leftovers: [] };
}

test('no merge or undo, refused or made, loses a byte of the user’s', { tags: 'slow' }, async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(
    fc.constantFrom('tracked.md', 'untracked.md'),
    edits,
    edits,
    async (planPath, ...rounds) => {
      reset();
      for (const [round, direction] of (['merge', 'undo'] as const).entries()) {
        for (const [index, [deed, place]] of rounds[round].entries())
          deeds[deed](place === 'plan' ? planPath : place, `${plan}mine ${round} ${index}\n`);
        const before = snapshot();
        const landed = await land(move(direction, planPath)).catch((error) => {
          if (error instanceof BelayError && error.code === 'would_overwrite') return false;
          throw error;
        });
        const after = snapshot();
        seen.add(`${direction} ${landed}`);
        expect(after).toEqual(landed ? expectedAfter(before, direction, planPath, after) : before);
        if (!landed) return;
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 35, endOnFailure: true });
  expect(seen.size).toBe(4);
});

test.each([
  ['untracked.md', 'write'],
  ['untracked.md', 'ignore'],
  ['untracked.md', 'stage'],
  ['tracked.md', 'stageAndEdit'],
])('the user’s %s (%s) is ticked by a merge, and given back by an undo', async (path, deed) => {
  deeds[deed](path, `${plan}mine\n`);
  const before = snapshot();
  await land(move('merge', path));
  expect(snapshot().working[path]).toBe(`${tick(plan)}mine\n`);
  await land(move('undo', path));
  expect(snapshot()).toEqual(before);
});

test('an undo does not remove an ignored file from a folder that gives way to a file', async () => {
  await land(move('merge'));
  deeds.ignore('was-file/b', 'mine\n');
  await expect(land(move('undo'))).rejects.toThrow('uncommitted work in was-file');
});

test('a lander killed after any git command leaves the whole merge or none of it', { tags: 'slow' }, async () => {
  const count = join(folder, 'count');
  fs.mkdirSync(join(folder, 'bin'));
  // Only the commands from the taking of the lock onward are counted: nothing is written before that.
  const script = `#!/bin/sh\n${realGit} "$@"; code=$?\n[ -e .git/index.lock ] || exit $code
    left=$(($(cat '${count}') - 1)); echo $left >'${count}'; [ $left = 0 ] && kill -9 $PPID; exit $code\n`;
  fs.writeFileSync(join(folder, 'bin', 'git'), script, { mode: 0o755 });
  const prepare = () => {
    reset();
    deeds.stageAndEdit('untracked.md', `${plan}mine\n`);
    deeds.stageAndEdit('kept', 'mine\n');
    return snapshot();
  };
  const none = prepare();
  await land(move('merge', 'untracked.md'));
  const whole = snapshot();
  const heads: string[] = [];
  for (let survived = false; !survived;) {
    prepare();
    fs.writeFileSync(count, String(heads.length + 1));
    vi.stubEnv('PATH', `${join(folder, 'bin')}:${PATH}`);
    survived = await landSafely(move('merge', 'untracked.md')).catch(() => false);
    vi.stubEnv('PATH', PATH);
    await settleJournal(repo);
    const after = snapshot();
    expect(after).toEqual(after.head === base ? none : whole);
    heads.push(after.head);
  }
  expect(heads.slice(-3)).toEqual([base, merged, merged]);
});

/** Kills git (`$PPID`), or the lander's own process group (`0`), as git is about to write its last file. */
function killWhileWriting(victims: string) {
  put('.git/info/attributes', 'was-folder filter=fatal\n');
  git('config', 'filter.fatal.smudge', `kill -9 ${victims}`);
}

test('a git killed as it writes the files is taken back at once', async () => {
  const before = snapshot();
  killWhileWriting('$PPID');
  await expect(land(move('merge'))).rejects.toThrow('cut short');
  expect(snapshot()).toEqual(before);
});

test('taking back half a merge removes a half-written file, and keeps what the user has edited since', async () => {
  const before = snapshot();
  killWhileWriting('0');
  await expect(landSafely(move('merge'))).rejects.toThrow('cut short');
  expect(snapshot().working).toHaveProperty('new/deep/added');
  put('was-folder', 'f');
  put('.git/HEAD.lock', '');
  put('.git/refs/heads/trunk.lock', `${merged}\n`);
  put('edited', 'new\nmine\n');
  await settleJournal(repo);
  expect(snapshot()).toEqual({ ...before, working: { ...before.working, edited: 'new\nmine\n' } });
});
