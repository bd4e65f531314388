import { writeFileSync as writeAtomically } from 'atomically';
import { fstatSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { Panel } from './server.ts';

/** Keeps the link where only the user can read it, for as long as the panel is served. */
export function keepLink({ port, link }: Panel): Disposable & { path: string } {
  const path = join(makePrivateFolder(join(makePrivateFolder(belayHome()), 'panel')), `${port}.link`);
  writeAtomically(path, `${link}\n`, { mode: 0o600 });
  return { path, [Symbol.dispose]: () => rmSync(path, { force: true }) };
}

/** True under `nohup`, `> file` and systemd. */
function stdoutIsALog(): boolean {
  const stats = fstatSync(process.stdout.fd);
  return stats.isFile() || process.env.JOURNAL_STREAM === `${stats.dev}:${stats.ino}`;
}

export function announcement({ port, address, link }: Panel, linkFile: string): string {
  const opening = stdoutIsALog()
    ? `The panel is at ${address}. Its link holds a secret, so it is kept out of this log: open the one in ${linkFile}`
    : `The panel is at this link. Whoever has it can act as you here, until you stop the server:\n\n  ${link}`;
  return [
    opening,
    `From another computer, forward the port first:\n\n  ssh -N -L ${port}:127.0.0.1:${port} ${hostname()}`,
    'Ctrl-C stops the panel. Campaigns keep running.',
  ].join('\n\n');
}
