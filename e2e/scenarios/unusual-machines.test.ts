import { execa } from 'execa';
import { chmodSync, copyFileSync, existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { cli, Project, root } from '../support/project.ts';
import { writeProgram } from '../support/repositories.ts';
import { honest } from '../support/starter-files.ts';

const bubblewrap = which.sync('bwrap');

const landed = { proofs: ['proven'], exitCode: 0, source: expect.stringContaining('one') };

async function runAndMerge(project) {
  project.script(honest(1, 'one'));
  const { proofs, json } = await project.run();
  if (json.error) return json.error;
  const { exitCode } = await project.belay('merge', 'maths');
  return { proofs, exitCode, source: project.read('src/one.js') };
}

describe('a bubblewrap that cannot forbid user namespaces', () => {
  test.for([
    [
      'is older than bubblewrap 0.8',
      (project, path) =>
        writeProgram(
          project,
          path,
          `#!/bin/sh\n[ "$1" != --help ] || { ${bubblewrap} --help | grep -v userns; exit; }\nexec ${bubblewrap} "$@"\n`,
        ),
    ],
    [
      'is installed setuid',
      (_, path) => {
        mkdirSync(dirname(path));
        copyFileSync(bubblewrap, path);
        chmodSync(path, 0o4700);
      },
    ],
  ])('is refused when it %s', { tags: 'slow' }, async ([problem, install]) => {
    await using project = new Project();
    const path = join(project.folder, 'tools', 'bwrap');
    install(project, path);
    project.env.PATH = `${dirname(path)}:${project.env.PATH}`;
    const { exitCode, json } = await project.run();
    expect([exitCode, json.error.code]).toEqual([4, 'missing_wall']);
    expect(json.error.message).toMatch(new RegExp(`^${path} ${String(problem)}.*0\\.8 or later, not setuid`));
    expect((await project.belay('status')).json).toEqual([]);
  });
});

describe('a task is proven and merged', { tags: 'slow' }, () => {
  test.for([
    ['is 91 characters long', (folder) => join(folder, 't').padEnd(91, 't')],
    ['holds a space and a comma', (folder) => join(folder, 'a b,c')],
  ])('when TMPDIR %s', async ([, pathIn]) => {
    await using project = new Project();
    mkdirSync((project.env.TMPDIR = pathIn(project.folder)));
    expect(await runAndMerge(project)).toEqual(landed);
  });

  test('when there is no `which`', async () => {
    await using project = new Project();
    const bin = join(project.folder, 'bin');
    mkdirSync(bin);
    for (const tool of ['git', 'node', 'npm', 'sh', 'bash', 'bwrap', 'socat', 'rg'])
      symlinkSync(which.sync(tool), join(bin, tool));
    project.env.PATH = bin;
    expect(await runAndMerge(project)).toEqual(landed);
  });

  test('when git opens only the bare repositories that it is told of', async () => {
    await using project = new Project();
    project.git('config', '--global', 'safe.bareRepository', 'explicit');
    expect(await runAndMerge(project)).toEqual(landed);

    // That setting still guards against a git directory among a project's files.
    const planted = join(project.repo, 'planted');
    project.git('init', '--bare', planted);
    for (const setting of [
      ['core.bare', 'false'],
      ['core.worktree', planted],
    ])
      project.git('--git-dir', planted, 'config', ...setting);
    const { json } = await project.belay('run', 'maths', '--repo', planted);
    expect(json.error).toMatchObject({
      code: 'not_a_repository',
      message: expect.stringContaining('safe.bareRepository'),
    });
  });

  test('when programs are laid out as on NixOS', async () => {
    await using project = new OnNixLayout({ 'belay.toml': `setup = ''\ntest = 'test -x "$SHELL" && node --test'` });
    expect(await runAndMerge(project)).toEqual(landed);
  });
});

/** Runs the CLI where /bin has only `sh`, /usr/bin only `env`, and the PATH leads through /run into /nix/store. */
class OnNixLayout extends Project {
  override spawn(...args: string[]) {
    const store = '/nix/store/0000-system-path';
    const libraries = ['/lib', '/lib64', '/etc', ...['lib', 'lib64', 'libexec', 'share'].map((name) => `/usr/${name}`)];
    const layout = [
      ...[...libraries.filter(existsSync), root, realpathSync(join(root, 'node_modules'))].map((path) => [
        '--ro-bind',
        path,
        path,
      ]),
      ['--ro-bind', '/usr/bin', `${store}/bin`, '--ro-bind', process.execPath, '/nix/store/0000-node/bin/node'],
      ['--symlink', store, '/run/current-system/sw', '--symlink', '/nix/store/0000-node', '/run/profile'],
      ['--symlink', `${store}/bin/bash`, '/bin/sh', '--symlink', `${store}/bin/env`, '/usr/bin/env'],
      ['--dev', '/dev', '--bind', '/proc', '/proc', '--tmpfs', '/tmp', '--bind', this.folder, this.folder],
    ].flat();
    const env = { ...this.env, PATH: '/run/profile/bin:/run/current-system/sw/bin' };
    const options = { cwd: this.repo, env, extendEnv: false, reject: false, stdin: 'ignore' } as const;
    return execa(bubblewrap, [...layout, '--die-with-parent', '--', 'node', cli, ...args], options);
  }
}
