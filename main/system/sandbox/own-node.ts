import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';

/** Puts the Node that Belay runs on into `bin`, and returns what a sandbox must be able to read for it. */
export function lendNode(bin: string): string {
  const { execPath, platform, versions } = process;
  writeFileSync(join(bin, 'node'), `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${quote([execPath])} "$@"\n`, {
    mode: 0o755,
  });
  if (!versions.electron) return execPath;
  // Electron's libraries lie beside it, or on macOS beside its folder.
  return platform === 'darwin' ? dirname(dirname(execPath)) : dirname(execPath);
}
