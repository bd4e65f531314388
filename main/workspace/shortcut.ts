import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { belayHome, installed } from '../store/paths.ts';

/** The launcher entry, and a copy on the desktop where there is one. Linux only. */
export function shortcutPaths(): string[] {
  if (process.platform !== 'linux') return [];
  const applications = join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'applications');
  return [applications, ...[join(homedir(), 'Desktop')].filter(existsSync)].map((folder) =>
    join(folder, 'belay.desktop'),
  );
}

export function writeShortcuts(): void {
  // A desktop entry unescapes its value once as a string, and once more as a command line.
  const quote = (word: string): string =>
    `"${word
      .replace(/["`$\\]/g, '\\$&')
      .replaceAll('\\', '\\\\')
      .replaceAll('%', '%%')}"`;
  const command = ['env', `BELAY_HOME=${belayHome()}`, process.execPath, installed('out', 'main', 'cli.js')];
  const entry = [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Belay',
    'Comment=Let a coding agent work unattended, and check what it did',
    `Exec=${command.map(quote).join(' ')}`,
    `Icon=${installed('assets', 'icons', 'icon.png')}`,
    'Categories=Development;',
    'StartupWMClass=Belay',
  ];
  for (const path of shortcutPaths()) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${entry.join('\n')}\n`, { mode: 0o755 });
  }
}
