import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, posix, win32 } from 'node:path';
import { quote } from 'shell-quote';
import { installed, ownAppImage } from '#main/system/platform/installation.ts';
import { belayHome } from '#main/system/store/home.ts';

/** Whose shortcut it is, and what it starts. */
export interface Opener {
  home: string;
  env: NodeJS.ProcessEnv;
  belayHome: string;
  command: string[];
}

/** A shortcut's path, and the text of each file that it is made of. */
type Shortcuts = Record<string, Record<string, string>>;

/** The launcher entry, and a copy on the desktop where there is one. */
function desktopEntries({ home, env, belayHome: state, command }: Opener): Shortcuts {
  // A desktop entry unescapes its value once as a string, and once more as a command line.
  const quoted = (word: string): string =>
    `"${word
      .replace(/["`$\\]/g, '\\$&')
      .replaceAll('\\', '\\\\')
      .replaceAll('%', '%%')}"`;
  const entry = [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Belay',
    'Comment=Let a coding agent work unattended, and check what it did',
    `Exec=${['env', `BELAY_HOME=${state}`, ...command].map(quoted).join(' ')}`,
    `Icon=${installed('assets', 'icons', 'icon.png')}`,
    'Categories=Development;',
    'StartupWMClass=Belay',
  ];
  const applications = posix.join(env.XDG_DATA_HOME || posix.join(home, '.local', 'share'), 'applications');
  const paths = [applications, ...[posix.join(home, 'Desktop')].filter(existsSync)].map((folder) =>
    posix.join(folder, 'belay.desktop'),
  );
  return Object.fromEntries(paths.map((path) => [path, { [path]: `${entry.join('\n')}\n` }]));
}

/** The smallest bundle that Spotlight and the Dock take. Its name is not the packaged app's, which it must not replace. */
function appBundle({ home, belayHome: state, command }: Opener): Shortcuts {
  const bundle = posix.join(home, 'Applications', 'Open Belay.app');
  const properties = {
    CFBundleExecutable: 'open-belay',
    CFBundleIdentifier: 'dev.belay.open',
    CFBundlePackageType: 'APPL',
  };
  const list = Object.entries(properties).map(([key, value]) => `<key>${key}</key><string>${value}</string>\n`);
  return {
    [bundle]: {
      [`${bundle}/Contents/Info.plist`]: `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict>\n${list.join('')}</dict></plist>\n`,
      [`${bundle}/Contents/MacOS/open-belay`]: `#!/bin/sh\nBELAY_HOME=${quote([state])} exec ${quote(command)}\n`,
    },
  };
}

/** A batch file, because a `.lnk` cannot set a variable. */
function startMenuEntry({ home, env, belayHome: state, command }: Opener): Shortcuts {
  const roaming = env.APPDATA || win32.join(home, 'AppData', 'Roaming');
  const path = win32.join(roaming, 'Microsoft', 'Windows', 'Start Menu', 'Programs', 'Belay.cmd');
  // No Windows path holds a double quote, and between two of them only % is special.
  const quoted = (word: string): string => `"${word.replaceAll('%', '%%')}"`;
  const lines = [
    '@echo off',
    'setlocal DisableDelayedExpansion',
    // The lines below are UTF-8.
    'chcp 65001 >nul',
    `set ${quoted(`BELAY_HOME=${state}`)}`,
    `start "Belay" /min ${command.map(quoted).join(' ')}`,
  ];
  return { [path]: { [path]: `${lines.join('\r\n')}\r\n` } };
}

export function shortcutsOn(platform: NodeJS.Platform, opener: Opener): Shortcuts {
  return (platform === 'win32' ? startMenuEntry : platform === 'darwin' ? appBundle : desktopEntries)(opener);
}

function shortcuts(): Shortcuts {
  const image = ownAppImage();
  const command = image ? [image] : [process.execPath, installed('out', 'main', 'cli.js')];
  return shortcutsOn(process.platform, { home: homedir(), env: process.env, belayHome: belayHome(), command });
}

export function shortcutPaths(): string[] {
  return Object.keys(shortcuts());
}

export function writeShortcuts(): void {
  for (const [path, text] of Object.values(shortcuts()).flatMap((files) => Object.entries(files))) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o755 });
  }
}
