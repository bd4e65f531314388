import { execa } from 'execa';
import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import which from 'which';
import { systemFoldersOn } from '../platform/folders.ts';
import { isInside } from '../store/files.ts';
import { belayHome } from '../store/paths.ts';

export const systemFolders = systemFoldersOn(process.platform);

const commonTools =
  'node npm npx pnpm yarn corepack bun deno python3 python uv cargo rustc go make java git rg socat'.split(' ');

/** The user's tools, as a sandbox sees them. */
export interface Toolchain {
  read: string[];
  path: string[];
  /** Name to program, for tools whose own folder is shared with things that must stay hidden. */
  links: Record<string, string>;
  /** Name to program, for asking a tool something on the host. */
  programs: Record<string, string>;
}

/** Finds the common tools, and any that `commands` mention, on the user's PATH. */
export async function findToolchain(repo: string, commands: readonly string[]): Promise<Toolchain> {
  // An activated venv or `node_modules/.bin` of the checkout would run the user's code in place of the workspace's.
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !isInside(repo, folder) && !folder.includes(`node_modules${sep}`));
  const mentioned = commands
    .flatMap((command) => command.split(/[\s;&|()"'=]+/))
    .filter((word) => /^\w[\w.+-]*$/.test(word));
  const toolchain: Toolchain = { read: [], path: [], links: {}, programs: {} };
  const names = [...new Set([...commonTools, ...mentioned])];
  const programs = await Promise.all(names.map((name) => locate(name, folders, repo)));
  names.forEach((name, index) => {
    const program = programs[index];
    if (!program) return;
    toolchain.programs[name] = program;
    if (isSystem(program) && isSystem(realpathSync(program))) return;
    const mounts = mountsFor(program, repo);
    toolchain.read.push(...mounts);
    if (mounts.some((mount) => isInside(mount, dirname(program)))) toolchain.path.push(dirname(program));
    else toolchain.links[name] = realpathSync(program);
  });
  toolchain.path = [...new Set([...toolchain.path, ...folders.filter(isSystem), '/usr/bin', '/bin'])];
  return toolchain;
}

function isSystem(path: string): boolean {
  return systemFolders.some((folder) => isInside(folder, path));
}

async function locate(name: string, folders: string[], repo: string): Promise<string | null> {
  for (const found of which.sync(name, { all: true, nothrow: true, path: folders.join(delimiter) }) ?? []) {
    const program = await behindShim(found, repo);
    if (program) return program;
  }
  return null;
}

/** Version managers' shims need their whole home, so the sandbox gets the program that the shim would have chosen. */
async function behindShim(program: string, repo: string): Promise<string | null> {
  const folder = dirname(program);
  const rustup = join(folder, 'rustup');
  const isRustProxy = /^(cargo|rustc|rustdoc|rustfmt)$/.test(basename(program)) && existsSync(rustup);
  const manager =
    basename(folder) === 'shims' || basename(dirname(folder)) === '.volta'
      ? basename(dirname(folder)).replace(/^\./, '')
      : null;
  if (!isRustProxy && !manager) return program;
  const root = manager ? dirname(folder) : (process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'));
  const asker = manager ? ([join(root, 'bin', manager)].find(existsSync) ?? manager) : rustup;
  const env = { RUSTUP_AUTO_INSTALL: '0' };
  const { stdout, failed } = await execa(asker, ['which', basename(program)], {
    cwd: repo,
    env,
    reject: false,
    timeout: 20_000,
  });
  // A repository's version file can name any folder. Only the manager's own installs are trusted.
  return !failed && existsSync(stdout) && (isInside(root, stdout) || isSystem(stdout)) ? stdout : null;
}

/** The folders that a program needs to run: its own installation, and the one its link leads to. */
export function mountsFor(program: string, repo: string): string[] {
  const real = realpathSync(program);
  const installation = (path: string): string | undefined => {
    const packages = path.split(`${sep}node_modules${sep}`);
    const folder = dirname(path);
    const candidates =
      packages.length > 1
        ? [join(packages[0] ?? '', 'node_modules')]
        : basename(folder) === 'bin'
          ? [dirname(folder)]
          : [folder];
    return candidates.find((candidate) => isDedicated(candidate, repo));
  };
  const viaLink = real === program || basename(dirname(program)) !== 'bin' ? undefined : installation(program);
  return [viaLink, installation(real) ?? real].filter((path) => path !== undefined).filter((path) => !isSystem(path));
}

/** False for a folder that holds more than one tool's files, such as the home folder or `~/.local`. */
function isDedicated(folder: string, repo: string): boolean {
  const shared = ['.local/share', '.local/opt', '.config', '.cargo', '.ssh', 'Downloads', 'Documents', 'Desktop'];
  const guarded = [...shared.map((name) => join(homedir(), name)), repo, belayHome(), tmpdir(), '/opt', '/var/tmp'];
  return !guarded.some((path) => isInside(folder, path));
}
