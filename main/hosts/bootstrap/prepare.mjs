// Makes a fresh clone ready for `npm start` or `npm test`. It runs before any package is installed, hence plain JavaScript.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { fileURLToPath } from 'node:url';
import { chromiumNames } from './chromium.mjs';
import { fetchElectron } from './electron.mjs';

const root = join(dirname(fileURLToPath(import.meta.url)), '..', '..', '..');
const purpose = process.argv[2];

/** Program to Debian package. @type {Record<string, string>} */
const needed = {
  git: 'git',
  bwrap: 'bubblewrap',
  socat: 'socat',
  rg: 'ripgrep',
  ...(purpose === 'test' && {
    Xvfb: 'xvfb',
    xauth: 'xauth',
    dunst: 'dunst',
    'dbus-run-session': 'dbus',
    'notify-send': 'libnotify-bin',
    'gnome-keyring-daemon': 'gnome-keyring libsecret-1-0',
    curl: 'curl',
    pgrep: 'procps',
    'git-lfs': 'git-lfs',
    [chromiumNames.find(isOnPath) ?? 'chromium']: 'chromium',
  }),
};

/** @param {string} program @returns {boolean} */
function isOnPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** @param {string} command @returns {void} */
function run(command) {
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ['inherit', 2, 2] });
  if (status !== 0) fail(`\`${command}\` failed.`);
}

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`belay: ${message}`);
  process.exit(1);
}

/** @returns {Promise<void>} */
async function installSystemPackages() {
  const missing = Object.keys(needed).filter((program) => !isOnPath(program));
  if (process.platform !== 'linux' || missing.length === 0) return;
  const packages = missing.map((program) => needed[program]).join(' ');
  if (!isOnPath('apt-get')) fail(`Install these with your package manager, then try again: ${packages}`);
  const steps = ['apt-get update -q', `apt-get -o DPkg::Lock::Timeout=300 install -y -q ${packages}`];
  if (process.getuid?.() === 0) return run(`export DEBIAN_FRONTEND=noninteractive; ${steps.join(' && ')}`);
  const command = steps.map((step) => `sudo ${step}`).join(' && ');
  console.error(`Belay needs ${packages}. This installs them:\n\n  ${command}\n`);
  if (!process.stdin.isTTY) fail('Run that, then try again.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Run it now? [y/N] ');
  terminal.close();
  return /^y/i.test(answer) ? run(command) : fail('Run that, then try again.');
}

/** @param {string} path @returns {number} */
function modifiedAt(path) {
  return statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** A folder's own time counts too, since removing a file changes nothing else. @returns {boolean} */
function isBuildStale() {
  const folders = ['main', 'preload', 'renderer', 'shared', 'assets', 'patches'];
  const sources = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
  );
  const inputs = [...folders, ...sources, 'package.json', 'package-lock.json', 'vite.config.ts'];
  const builtAt = Math.min(
    ...['main/cli.js', 'preload/bridge.cjs', 'renderer/index.html'].map((it) => modifiedAt(`out/${it}`)),
  );
  return inputs.some((path) => modifiedAt(path) >= builtAt);
}

await installSystemPackages();
if (modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json')) run('npm ci --include=dev');
if (isBuildStale()) run('npm run --silent build');
// Electron downloads itself on first use, and the specs run with no network.
if (purpose === 'test' && !fetchElectron())
  console.error('belay: Electron could not be downloaded, so the specs run in Chromium.');
