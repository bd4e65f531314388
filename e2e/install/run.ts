// `npm run test:install` makes each kind of installation outside the checkout, which needs the registry, and then runs
// the specs beside this file on them, with no network. Name `tarball`, `git` or `app` to check only those.
import { execa } from 'execa';
import { chmodSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findElectron } from '#main/hosts/bootstrap/electron.mjs';
import { root } from '../support/project.ts';

const folder = mkdtempSync(join(tmpdir(), 'belay-install-'));
const run = execa({ cwd: root, preferLocal: true, stderr: 'inherit' });
const npm = run({
  cwd: folder,
  env: { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_loglevel: 'error' },
});

const makers = {
  async tarball() {
    // It is built already. The install from a git URL is the one that tries `prepare`.
    const { stdout } = await run`npm pack --ignore-scripts --silent --pack-destination ${folder}`;
    await npm`npm install --global --prefix tarball ./${stdout}`;
  },

  async git() {
    // The checkout as it stands, committed or not.
    const origin = join(folder, 'origin.git');
    await run`git init --quiet --bare --initial-branch=main ${origin}`;
    const git = ['--git-dir', origin, '--work-tree', root, '-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    await run`git ${git} add --all`;
    await run`git ${git} commit --quiet --no-gpg-sign --message=Snapshot`;
    await npm`npm install --prefix git git+${pathToFileURL(origin).href}`;
  },

  async app() {
    const output = join(folder, 'release');
    const flags = [`-c.electronDist=${dirname(findElectron())}`, `-c.directories.output=${output}`];
    await run`electron-builder --linux dir ${flags}`;
    renameSync(
      join(output, `linux-${process.arch === 'x64' ? '' : `${process.arch}-`}unpacked`),
      join(folder, 'moved app é'),
    );
  },
};

const named = process.argv.slice(2);
let kinds = named.length > 0 ? named : Object.keys(makers);
if (!findElectron() || process.platform !== 'linux') {
  console.log('Skipped: the packaged app, whose check needs Electron and Linux.');
  kinds = kinds.filter((kind) => kind !== 'app');
}

try {
  // The packaged app is run by another user.
  chmodSync(folder, 0o755);
  for (const kind of kinds) {
    console.log(`Making: ${kind}`);
    await makers[kind]();
  }
  const { exitCode } = await run({ env: { BELAY_INSTALLS: folder }, stdout: 'inherit', reject: false })`node
    e2e/support/with-display.mjs playwright test --config e2e/install --grep ${kinds.map((kind) => `@${kind}`).join('|')}`;
  process.exitCode = exitCode;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
