import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import which from 'which';
import { makeTmpdirFitSockets } from '../platform/socket-folder.ts';

/**
 * Runs one of the helper's steps with what it takes for granted: a `which`, and a temporary folder fit for its sockets.
 * `standIns` are more shell scripts to put first on the PATH, by name.
 */
export async function withHelperEnvironment<T>(
  step: () => Promise<T>,
  standIns: Record<string, string> = {},
): Promise<T> {
  const scripts = Object.entries({
    ...standIns,
    ...(!which.sync('which', { nothrow: true }) && { which: 'command -v "$1"' }),
  });
  const before = { TMPDIR: process.env.TMPDIR, PATH: process.env.PATH };
  makeTmpdirFitSockets();
  let folder: string | undefined;
  try {
    if (scripts.length > 0) {
      folder = mkdtempSync(join(tmpdir(), 'belay-helper-'));
      for (const [name, script] of scripts)
        writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o700 });
      process.env.PATH = `${folder}${delimiter}${before.PATH}`;
    }
    return await step();
  } finally {
    for (const [name, value] of Object.entries(before)) {
      if (value === undefined) Reflect.deleteProperty(process.env, name);
      else process.env[name] = value;
    }
    if (folder) rmSync(folder, { recursive: true });
  }
}
