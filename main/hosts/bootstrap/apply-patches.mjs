// Applies `patches/` to `node_modules` before each build. A comment in each hunk says why it is there.
// This is not a `postinstall` script, which would also run for users, who install only the built code.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';

const patchPackage = createRequire(import.meta.url).resolve('patch-package/index.js');
const { status, stdout, stderr } = spawnSync(process.execPath, [patchPackage, '--error-on-fail', '--error-on-warn'], {
  encoding: 'utf8',
});
// patch-package has no quiet option, and every `npm start` builds.
if (status !== 0) {
  console.error(stdout + stderr);
  process.exitCode = 1;
}
