import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { chmod } from 'node:fs/promises';
import { resolve } from 'node:path';
import { defineConfig, type EnvironmentOptions, type Plugin } from 'vite';

const fromRoot = (path: string): string => resolve(import.meta.dirname, path);

// These find binaries or data beside their own files. The rest is bundled, which makes the CLI start faster,
// and so belongs in `devDependencies`.
const unbundled = ['electron', '@anthropic-ai/sandbox-runtime', '@copilotkit/aimock', 'fs-native-extensions'];

function nodeBundle(folder: string, format: 'es' | 'cjs', input: Record<string, string>): EnvironmentOptions {
  const entryFileNames = format === 'es' ? '[name].js' : '[name].cjs';
  return {
    consumer: 'server',
    resolve: { noExternal: true, external: unbundled },
    build: {
      target: 'node20',
      outDir: fromRoot(`out/${folder}`),
      emptyOutDir: true,
      // The bundled packages are not installed, so their licences have to travel with the bundle.
      license: { fileName: 'licenses.md' },
      rolldownOptions: { input, output: { format, entryFileNames } },
    },
  };
}

// npm sets this bit only when it first links the command, and every build writes the file anew.
const executableCli: Plugin = {
  name: 'executable-cli',
  applyToEnvironment: ({ name }) => name === 'main',
  writeBundle: () => chmod(fromRoot('out/main/cli.js'), 0o755),
};

export default defineConfig({
  root: fromRoot('renderer'),
  publicDir: false,
  plugins: [react(), tailwindcss(), executableCli],
  worker: { format: 'es' },
  environments: {
    client: {
      build: { target: 'chrome130', outDir: fromRoot('out/renderer'), emptyOutDir: true, chunkSizeWarningLimit: 2000 },
    },
    main: nodeBundle('main', 'es', {
      app: fromRoot('main/hosts/app/main.ts'),
      cli: fromRoot('main/hosts/cli/main.ts'),
      lander: fromRoot('main/services/delivery/lander.ts'),
      runner: fromRoot('main/services/runner/main.ts'),
      'slurm-node': fromRoot('main/runtime/jobs/slurm/node.ts'),
      'sandbox-session': fromRoot('main/system/sandbox/windows/session-main.ts'),
    }),
    // A sandboxed preload script cannot be an ES module.
    preload: nodeBundle('preload', 'cjs', { bridge: fromRoot('preload/bridge.ts') }),
  },
});
