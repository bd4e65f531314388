import { execaSync } from 'execa';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { withGitGuard } from './git-guard.ts';
import { objectionTo } from './permissions.ts';

const folder = mkdtempSync(join(tmpdir(), 'belay guard’s $'));
const cwd = join(folder, 'tree');
mkdirSync(cwd);
writeFileSync(join(cwd, 'untracked'), '');
const own = { PATH: process.env.PATH, HOME: folder, EMAIL: 'user@example.com', GIT_CONFIG_NOSYSTEM: '1' };
execaSync('git', ['init'], { cwd, env: own, extendEnv: false });
const { env } = withGitGuard({ env: own }, { bin: join(folder, 'bin'), gitDir: join(cwd, '.git') });
const run = (line) => execaSync('bash', ['-c', line], { cwd, env, extendEnv: false, reject: false, stdin: 'ignore' });
const objection = (command) => objectionTo({ toolCallId: '1', rawInput: { command } }, [cwd]);
afterAll(() => rmSync(folder, { recursive: true }));

describe.skipIf(process.platform === 'win32')('an agent’s git', () => {
  test.for(['stash list', '-C . stash list', 'clean -nd', 'clean -d --dry-run', 'status', '--version'])(
    'runs git %s',
    (words) => {
      expect(run(`git ${words}`)).toMatchObject({ exitCode: 0, stderr: '' });
      expect(objection(`git ${words}`)).toBeNull();
    },
  );

  test.for([
    'stash',
    'stash push -m list',
    'clean -fd',
    'clean -f -e -n',
    '-C . -c a.b=c --no-pager reset --hard',
    'commit -m --dry-run',
    'add -A',
  ])('refuses git %s in one line, and runs the rest of the batch', (words) => {
    const { stdout, stderr } = run(`echo before; git ${words}; echo "after $?"`);
    expect([stdout, stderr]).toEqual(['before\nafter 1', expect.stringMatching(/^git \w+ is refused: [^\n]{1,120}$/)]);
    expect(readdirSync(cwd)).toContain('untracked');
    expect(objection(`git stash list && git ${words}`)).toBe('that git command is not allowed');
  });

  test('leaves a test’s own repository alone', () => {
    const commit = 'git -C ../scratch -c user.name=Test commit -q --allow-empty -m "Two words"';
    expect(run(`git init -q ../scratch && ${commit} && git -C ../scratch log --format=%s`).stdout).toBe('Two words');
  });
});
