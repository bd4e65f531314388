import { execa } from 'execa';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, parse } from 'node:path';
import { isFile, namesIn } from '../files/folders.ts';
import { withoutBom } from '../files/user-text.ts';
import { isInside } from '../platform/folders.ts';

// A manager's shims need its whole home, and write there. So the sandbox gets the program that they would have chosen.

export interface Shim {
  /** The folder that holds the manager's own installs. */
  root: string;
  /** The program that the manager chose, or else the manager's error. */
  answer: { program: string } | { complaint: string };
}

const newestFirst = (a: string, b: string): number => b.localeCompare(a, 'en', { numeric: true });

const rustProxies = /^(cargo(-clippy|-fmt|-miri)?|rustc|rustdoc|rustfmt)$/;

/** Null when `program` is no shim. */
export async function askShim(program: string, repo: string): Promise<Shim | null> {
  const manager = managerOf(program);
  if (!manager) return null;
  const { stdout, stderr, failed } = await execa(manager.command, ['which', basename(program)], {
    cwd: repo,
    env: { RUSTUP_AUTO_INSTALL: '0' },
    reject: false,
    timeout: 20_000,
  });
  return { root: manager.root, answer: !failed && existsSync(stdout) ? { program: stdout } : { complaint: stderr } };
}

function managerOf(program: string): { command: string; root: string } | null {
  const folder = dirname(program);
  const rustup = join(folder, 'rustup');
  if (rustProxies.test(basename(program)) && existsSync(rustup))
    return { command: rustup, root: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
  const root = dirname(folder);
  if (basename(folder) !== 'shims' && basename(root) !== '.volta') return null;
  // With PYENV_ROOT, the folder can have any name.
  const name = existsSync(join(root, 'bin', 'pyenv')) ? 'pyenv' : basename(root).replace(/^\./, '');
  return { command: [join(root, 'bin', name)].find(existsSync) ?? name, root };
}

/**
 * nvm has no shims: a shell puts one version on the PATH, and the window's shell has never been in the project. This is
 * the folder of the newest installed version that `.nvmrc` allows, unless one that it allows is on the PATH already.
 */
export function nvmFolder(repo: string, path: readonly string[]): string | null {
  const file = ['.nvmrc', '.node-version'].map((name) => join(repo, name)).find(isFile);
  const homes = [process.env.NVM_DIR ?? join(homedir(), '.nvm'), join(homedir(), '.config', 'nvm')];
  const home = homes.find((folder) => existsSync(join(folder, 'versions', 'node')));
  if (!file || !home) return null;
  let wanted = firstWord(file);
  // `lts/*` names `lts/iron`, which names a version.
  for (let hops = 0; hops < 5 && isAlias(home, wanted); hops++) wanted = firstWord(join(home, 'alias', wanted));
  const prefix = /^(node|stable)$/.test(wanted) ? 'v' : `v${wanted.replace(/^v|(\.x)+$/g, '')}.`;
  const installs = join(home, 'versions', 'node');
  const allowed = namesIn(installs)
    .filter((name) => `${name}.`.startsWith(prefix))
    .toSorted(newestFirst)
    .map((name) => join(installs, name, 'bin'));
  return allowed.find((folder) => path.includes(folder)) ?? allowed[0] ?? null;
}

function firstWord(file: string): string {
  const lines = withoutBom(readFileSync(file, 'utf8')).replace(/#.*/g, '');
  return lines.trim().split(/\s/)[0]?.toLowerCase() ?? '';
}

function isAlias(home: string, name: string): boolean {
  const aliases = join(home, 'alias');
  return isInside(aliases, join(aliases, name)) && isFile(join(aliases, name));
}

/** The Pythons that uv has installed, newest first. Not asked from the repository, whose settings could name any folder. */
export async function uvPythons(uv: string): Promise<string[]> {
  const options = { cwd: parse(homedir()).root, reject: false, timeout: 20_000, env: { NO_COLOR: '1' } } as const;
  const { stdout } = await execa(uv, ['python', 'dir'], options);
  const installs = namesIn(stdout).filter((name) => /^\w+-\d+\.\d+\.\d/.test(name));
  return installs.toSorted(newestFirst).map((name) => join(stdout, name));
}
