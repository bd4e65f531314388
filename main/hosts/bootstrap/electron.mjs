// Plain JavaScript, because `prepare.mjs` uses it before anything is built.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** The npm package, which holds no program until it has downloaded one. @returns {string | null} */
function packageFolder() {
  try {
    return dirname(require.resolve('electron/package.json'));
  } catch {
    return null;
  }
}

/** Electron's program, if it is here. This never starts a download. @returns {string | null} */
export function findElectron() {
  const folder = packageFolder();
  if (!folder) return null;
  const downloaded = ['path.txt', 'dist/version'].every((name) => existsSync(join(folder, name)));
  const program = downloaded || process.env.ELECTRON_OVERRIDE_DIST_PATH ? String(require('electron')) : null;
  return program && existsSync(program) ? program : null;
}

/** Electron's program, downloaded first if need be. Null if it cannot be had. @returns {string | null} */
export function fetchElectron() {
  const folder = packageFolder();
  if (folder && !findElectron() && !process.env.ELECTRON_OVERRIDE_DIST_PATH) {
    if (process.stderr.isTTY) process.stderr.write('Downloading Electron, which happens once…');
    spawnSync(process.execPath, [join(folder, 'install.js')], { stdio: 'ignore' });
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
  return findElectron();
}
