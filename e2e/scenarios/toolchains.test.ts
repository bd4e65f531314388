import { execa } from 'execa';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { inSandbox, quickProject, writeProgram } from '../support/repositories.ts';

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

const saying = (words) => `#!/bin/sh\necho ${words}\n`;
const systemPath = `${dirname(realpathSync(which.sync('node')))}:/usr/bin:/bin`;

test('tools from the home folder run when only a script names them, and the rest of the home stays hidden', async () => {
  await using project = new Project({
    Makefile: 'LINT = linter\ntest: unused\n\t@FAST=1 checker && $(LINT) && ./ci/all\n',
    'ci/all': 'deployer\n# unused\nuserscript\n',
  });
  const home = (path) => join(project.home, path);
  // By a link with two hops, as a virtual environment of pipx or uv, as a folder with its login, and by `pip --user`.
  writeProgram(
    project,
    home('.local/opt/checker-2/bin/checker'),
    '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../words"',
  );
  link('checker-2', home('.local/opt/checker'));
  link('../opt/checker/bin/checker', home('.local/bin/checker'));
  writeProgram(project, home('.local/share/uv/python/cpython-3/bin/python3'), saying('linted'));
  link(home('.local/share/uv/python/cpython-3/bin/python3'), home('.local/share/uv/tools/linter/bin/python'));
  writeProgram(
    project,
    home('.local/share/uv/tools/linter/bin/linter'),
    `#!${home('.local/share/uv/tools/linter/bin/python')}\n`,
  );
  link(home('.local/share/uv/tools/linter/bin/linter'), home('.local/bin/linter'));
  writeProgram(project, home('.deployer/bin/deployer'), saying('deployed'));
  writeProgram(
    project,
    home('.local/bin/userscript'),
    '#!/usr/bin/env -S PROGRAM=python sh\ncat "$PYTHONUSERBASE"/lib/*/site-packages/it',
  );
  writeProgram(project, home('.local/opt/unused/bin/unused'), saying('private'));
  link(home('.local/opt/unused/bin/unused'), home('.local/bin/unused'));
  const secrets = ['.local/bin/notes', '.local/share/notes', '.local/opt/notes', '.deployer/token'].map(home);
  project.write({
    [home('.local/opt/checker-2/words')]: 'checked\n',
    [home('.local/lib/python3.11/site-packages/it')]: 'imported\n',
    ...Object.fromEntries(secrets.map((path) => [path, 'private'])),
  });
  project.env.PATH = `${home('.local/bin')}:${home('.deployer/bin')}:${systemPath}`;
  project.commit({ 'go.sh': `checker; linter; sh ci/all; grep -rs private '${project.home}'` });
  expect((await project.spawn('exec', '--', 'sh', 'go.sh')).stdout).toBe('checked\nlinted\ndeployed\nimported');
});

test('a tool that is linked to the user’s checkout is not offered', async () => {
  await using project = quickProject();
  writeProgram(project, join(project.repo, 'bin/ours'), saying('the checkout ran'));
  link(join(project.repo, 'bin/ours'), join(project.home, '.local/bin/ours'));
  project.env.PATH = `${join(project.home, '.local/bin')}:${systemPath}`;
  expect(await inSandbox(project, 'ours')).toContain('command not found');
});

test('nvm gives the version that .nvmrc names, with its npm', { tags: 'slow' }, async () => {
  await using project = quickProject({ '.nvmrc': 'lts/*\r\n' });
  const nvm = join(project.home, '.nvm');
  for (const version of ['v18.1.0', 'v20.9.0', 'v20.11.0']) {
    const prefix = join(nvm, 'versions/node', version);
    writeProgram(project, join(prefix, 'bin/node'), saying(`${version} "\${1##*/}"`));
    writeProgram(project, join(prefix, 'lib/node_modules/npm/bin/npm-cli.js'), '#!/usr/bin/env node\n');
    link('../lib/node_modules/npm/bin/npm-cli.js', join(prefix, 'bin/npm'));
  }
  project.write({ [join(nvm, 'alias/lts/*')]: 'lts/iron\n', [join(nvm, 'alias/lts/iron')]: 'v20.9.0\n' });
  project.env.PATH = `${nvm}/versions/node/v18.1.0/bin:${systemPath}`;
  expect(await inSandbox(project, `npm; ls '${nvm}'/*/*`)).toBe('v20.9.0 npm\nv20.9.0');
  project.write({ '.nvmrc': '\uFEFF# For CI too\n\n V20 \n' });
  expect(await inSandbox(project, 'npm')).toBe('v20.11.0 npm');
});

const pyenv = which.sync('pyenv', { nothrow: true });
test.skipIf(!pyenv)('pyenv gives the version that .python-version names, and a venv can be made from it', async () => {
  const root = (await execa(pyenv, ['root'])).stdout;
  const versions = (await execa(pyenv, ['versions', '--bare'])).stdout.match(/^3\.\d+\.\d+$/gm);
  await using project = quickProject({ '.python-version': `${versions.at(-1)}\n` });
  Object.assign(project.env, { PYENV_ROOT: root, PATH: `${root}/shims:${root}/bin:${systemPath}` });
  const script = `python3 -m venv --without-pip .venv && .venv/bin/python --version; ls '${root}/versions'`;
  expect(await inSandbox(project, script)).toBe(`Python ${versions.at(-1)}\n${versions.at(-1)}`);
});

const rustup = which.sync('rustup', { nothrow: true });
test.skipIf(!rustup)(
  'rustup gives its toolchain without ~/.cargo, and says so when the pinned one is missing',
  { tags: 'slow' },
  async () => {
    await using project = quickProject({ 'main.rs': 'fn main() { println!("built"); }' });
    const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
    Object.assign(project.env, { RUSTUP_HOME, PATH: `${dirname(rustup)}:${systemPath}` });
    expect(await inSandbox(project, `rustc main.rs && ./main; test -e '${rustup}' && echo seen`)).toBe('built');
    project.commit({ 'rust-toolchain.toml': '[toolchain]\nchannel = "1.1.0"\n' });
    expect(await inSandbox(project, 'cargo --version')).toMatch(/1\.1\.0.* is not installed/);
  },
);

test('uv finds the Pythons that it has installed, and not its credentials', async () => {
  await using project = quickProject();
  const data = join(project.home, '.local/share/uv');
  const uv = '#!/bin/sh\n[ "$2" = dir ] && echo "$HOME/.local/share/uv/python" || python3.99';
  writeProgram(project, join(project.home, '.local/bin/uv'), uv);
  writeProgram(project, join(data, 'python/cpython-3.99.1-linux-x86_64-gnu/bin/python3.99'), saying('managed'));
  project.write({ [join(data, 'credentials/credentials.toml')]: 'dummy' });
  project.env.PATH = `${join(project.home, '.local/bin')}:${systemPath}`;
  expect(await inSandbox(project, `uv run; ls '${data}'`)).toBe('managed\npython');
});
