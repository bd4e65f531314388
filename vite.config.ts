import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { chmod } from 'node:fs/promises';
import { resolve } from 'node:path';
import { defineConfig, type EnvironmentOptions, type Plugin } from 'vite';
import { patchedDiffViewer } from './diff-viewer.config.ts';

const fromRoot = (path: string): string => resolve(import.meta.dirname, path);

// These find binaries or data beside their own files. The rest is bundled, which makes the CLI start faster.
const unbundled = ['electron', '@anthropic-ai/sandbox-runtime', '@copilotkit/aimock'];

// All that `belay status` imports, as one file instead of twenty.
const statusChunk = { name: 'status', test: /hosts[\\/]cli[\\/]commands[\\/]campaigns\.ts$/ };

function nodeBundle(folder: string, format: 'es' | 'cjs', input: Record<string, string>): EnvironmentOptions {
  const entryFileNames = format === 'es' ? '[name].js' : '[name].cjs';
  return {
    consumer: 'server',
    resolve: { noExternal: true, external: unbundled },
    build: {
      target: 'node20',
      outDir: fromRoot(`out/${folder}`),
      emptyOutDir: true,
      rolldownOptions: { input, output: { format, entryFileNames, codeSplitting: { groups: [statusChunk] } } },
    },
  };
}

// npm sets this bit only when it first links the command, and every build writes the file anew.
const executableCli: Plugin = {
  name: 'executable-cli',
  applyToEnvironment: ({ name }) => name === 'main',
  writeBundle: () => chmod(fromRoot('out/main/cli.js'), 0o755),
};

const processImport = /^import process from ['"]node:process['"];?/m;

// Two costs that every command would pay as it starts, each of them a good part of what `belay status` may take.
const quickStart: Plugin = {
  name: 'quick-start',
  applyToEnvironment: ({ name }) => name === 'main',
  transform(code, id) {
    // The package searches for its binary with a dozen modules, though npm always puts it in the same place.
    if (id.endsWith('/fs-native-extensions/binding.js')) {
      return `const load = require('node:module').createRequire(import.meta.url);
        const binary = \`prebuilds/\${process.platform}-\${process.arch}/fs-native-extensions.node\`;
        module.exports = load(require('node:path').join(load.resolve('fs-native-extensions'), '..', binary));`;
    }
    // Importing it, unlike using the global, opens all three standard streams.
    return processImport.test(code) ? code.replace(processImport, '') : null;
  },
};

export default defineConfig({
  root: fromRoot('renderer'),
  publicDir: false,
  plugins: [react(), tailwindcss(), executableCli, quickStart, patchedDiffViewer],
  worker: { format: 'es', plugins: () => [patchedDiffViewer] },
  environments: {
    client: {
      build: { target: 'chrome130', outDir: fromRoot('out/renderer'), emptyOutDir: true, chunkSizeWarningLimit: 2000 },
    },
    main: nodeBundle('main', 'es', {
      app: fromRoot('main/hosts/app/main.ts'),
      cli: fromRoot('main/hosts/cli/main.ts'),
      lander: fromRoot('main/services/delivery/lander.ts'),
      runner: fromRoot('main/services/runner/main.ts'),
      'sandbox-session': fromRoot('main/system/sandbox/windows/session-main.ts'),
    }),
    // A sandboxed preload script cannot be an ES module.
    preload: nodeBundle('preload', 'cjs', { bridge: fromRoot('preload/bridge.ts') }),
  },
});
