import { accessSync, constants } from 'node:fs';
import { tmpdir } from 'node:os';

/**
 * Points TMPDIR at /tmp if no socket can be made in it. A socket's whole path must fit in 103 bytes, and the sandbox
 * helper puts it unquoted in shell commands and socat's addresses.
 */
export function makeTmpdirFitSockets(): void {
  if (process.platform !== 'win32' && !suitsSockets(tmpdir())) process.env.TMPDIR = '/tmp';
}

function suitsSockets(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return /^\/[\w./-]{0,55}$/.test(folder);
  } catch {
    return false;
  }
}
