import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';

const linuxSystem = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/nix/store', '/gnu/store'];

// Not all of /System, which also leads to the users' own volume, nor all of /Library, which holds programs' data.
const macSystem = [
  '/usr',
  '/bin',
  '/sbin',
  '/private/etc',
  '/opt/homebrew',
  '/opt/local',
  '/nix/store',
  '/System/Library',
  '/System/Cryptexes',
  '/System/Volumes/Preboot/Cryptexes',
  '/Library/Apple',
  '/Library/Developer',
  '/Library/Frameworks',
  '/Library/Java',
  // The system's git, make and python3 are stubs that look up Xcode's.
  '/Applications/Xcode.app',
  '/Library/Preferences/com.apple.dt.Xcode.plist',
  '/private/var/select',
  '/private/var/db/xcode_select_link',
  '/private/var/db/dyld',
  '/private/var/db/timezone',
];

/** The folders of programs and libraries that every sandbox may read. */
export function systemFoldersOn(platform: NodeJS.Platform, env: NodeJS.ProcessEnv = process.env): string[] {
  if (platform === 'win32')
    return [env.SystemRoot, env.ProgramFiles, env['ProgramFiles(x86)']].flatMap((it) => it ?? []);
  return platform === 'darwin' ? macSystem : linuxSystem;
}

export function isInsideOn(platform: NodeJS.Platform, folder: string, path: string): boolean {
  const paths = platform === 'win32' ? win32 : posix;
  const steps = paths.relative(folder, path);
  return !paths.isAbsolute(steps) && steps.split(paths.sep)[0] !== '..';
}

/** Whether a sandbox can read `path` unless it is hidden. On Windows that may be anything outside the user's profile. */
export function isInPlainSight(path: string, platform = process.platform, home = homedir()): boolean {
  if (platform === 'win32') return !isInsideOn(platform, home, path);
  return systemFoldersOn(platform).some((folder) => isInsideOn(platform, folder, path));
}

/** One of Windows' own programs, by its whole path: a bare name is looked for in the current folder first. */
export function windowsProgram(name: string, env: NodeJS.ProcessEnv = process.env): string {
  return win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

export function isInside(folder: string, path: string): boolean {
  return isInsideOn(process.platform, folder, path);
}
