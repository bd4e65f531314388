// npm's `prepare` step: it builds `out/` for a tarball, and for an installation from a git URL.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (existsSync('node_modules/vite')) {
  process.exitCode = spawnSync('npm run --silent build', { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1;
} else if (process.env.npm_config_global === 'true') {
  // npm hands --global on to the install that should fetch the build's tools, which then overwrites the real one.
  console.error(
    'belay: npm cannot build a git URL under --global. Run: npm install --global "$(npm pack --silent URL)"',
  );
  process.exitCode = 1;
} else if (!existsSync('out')) {
  console.error('belay: building needs the development dependencies. Run: npm ci --include=dev');
  process.exitCode = 1;
}
