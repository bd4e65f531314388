import { closeSync, existsSync, lstatSync, openSync, readlinkSync, readSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { isFile } from '../files/folders.ts';
import { isInside, systemFoldersOn } from '../platform/folders.ts';
import { belayHome } from '../store/home.ts';

export const systemFolders = systemFoldersOn(process.platform);

export function isSystem(path: string): boolean {
  return systemFolders.some((folder) => isInside(folder, path));
}

/** The folders that a program needs to run: those of each link on the way to it, and its interpreter's. */
export function mountsFor(program: string, repo: string, depth = 0): string[] {
  const real = realpathSync(program);
  const viaLinks = linkChain(program).filter((hop) => hop !== real && basename(dirname(hop)) === 'bin');
  const own = installationOf(real, repo);
  const interpreter = /^#!\s*(\/\S+)/.exec(firstLine(real))?.[1];
  const mounts = [
    ...viaLinks.flatMap((hop) => installationOf(hop, repo)),
    ...(own.length > 0 ? own : [real]),
    ...(interpreter && isFile(interpreter) && depth < 2 ? mountsFor(interpreter, repo, depth + 1) : []),
  ];
  return [...new Set(mounts)].filter((path) => !isSystem(path) && (depth === 0 || !isInside(repo, path)));
}

/** The path itself, and each one that its links lead to. */
export function linkChain(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path];
  return [path, ...linkChain(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

export function firstLine(file: string): string {
  const start = Buffer.alloc(512);
  try {
    const fd = openSync(file, 'r');
    readSync(fd, start);
    closeSync(fd);
  } catch {
    // A program can be executable without being readable.
  }
  return /^#!.*/.exec(start.toString())?.[0] ?? '';
}

function installationOf(program: string, repo: string): string[] {
  const [beforePackages = '', ...packages] = program.split(`${sep}node_modules${sep}`);
  const folder = dirname(program);
  const top =
    packages.length > 0 ? join(beforePackages, 'node_modules') : basename(folder) === 'bin' ? dirname(folder) : folder;
  if (!isDedicated(top, repo)) return [];
  // A tool that installs itself in ~/.name keeps its settings and its login there too.
  if (dirname(top) !== homedir() || !basename(top).startsWith('.')) return [top];
  return ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg']
    .map((name) => join(top, name))
    .filter(existsSync)
    .concat(top === folder ? program : []);
}

/** False for a folder that holds more than one tool's files, such as the home folder or `~/.local`. */
function isDedicated(folder: string, repo: string): boolean {
  const shared = ['.local/share', '.local/opt', '.config', '.cargo', '.ssh', 'Downloads', 'Documents', 'Desktop'];
  const guarded = [...shared.map((name) => join(homedir(), name)), repo, belayHome(), tmpdir(), '/opt', '/var/tmp'];
  return !guarded.some((path) => isInside(folder, path));
}
