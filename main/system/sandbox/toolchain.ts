import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { quote } from 'shell-quote';
import which from 'which';
import { makePrivateFolder, namesIn } from '../files/folders.ts';
import { isInside } from '../platform/folders.ts';
import { linkProgram } from '../platform/shell.ts';
import { firstLine, isSystem, linkChain, mountsFor } from './mounts.ts';
import { followIntoSystem } from './system-programs.ts';
import { playwrightBrowsers, postgresFolders, postgresTools } from './test-tools.ts';
import { askShim, nvmFolder, uvPythons } from './version-managers.ts';

const commonTools =
  'node npm npx pnpm yarn corepack bun deno python3 python uv uvx cargo rustc go make java git git-lfs rg socat'.split(
    ' ',
  );

/** The user's tools, as a sandbox sees them. */
export interface Toolchain {
  read: string[];
  path: string[];
  env: Record<string, string>;
  /** Name to program, for tools whose own folder is shared with things that must stay hidden. */
  links: Record<string, string>;
  /** Name to shell script, for tools that are not there as such. */
  standIns: Record<string, string>;
  /** Name to program, for asking a tool something on the host. */
  programs: Record<string, string>;
}

type Located = { program: string; rank: number } | { complaint: string };

/** Finds the common tools, and those in `mentioned`, on the user's PATH. */
export async function findToolchain(repo: string, mentioned: readonly string[]): Promise<Toolchain> {
  // An activated venv or `node_modules/.bin` of the checkout would run the user's code in place of the workspace's.
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !isInside(repo, folder) && !folder.includes(`node_modules${sep}`));
  const usesPostgres = postgresTools.some((name) => name !== 'postgres' && mentioned.includes(name));
  const searched = [nvmFolder(repo, onPath) ?? [], onPath, usesPostgres ? postgresFolders() : []].flat();
  const folders = [...new Set(searched.map(followIntoSystem))];
  const toolchain: Toolchain = { read: [], path: [], env: {}, links: {}, standIns: {}, programs: {} };
  const present = new Set(folders.flatMap(programsIn));
  const wanted = [...mentioned, ...(usesPostgres ? postgresTools : [])].filter((name) => present.has(name));
  const names = [...new Set([...commonTools, ...wanted])];
  const located = await Promise.all(names.map((name) => locate(name, folders, repo)));
  const ranked = folders.map((folder, rank) => ({ folder, rank })).filter(({ folder }) => isSystem(folder));
  names.forEach((name, index) => {
    const found = located[index];
    if (!found) return;
    if ('complaint' in found) {
      toolchain.standIns[name] = `echo ${quote([found.complaint])} >&2; exit 127`;
      return;
    }
    const { program, rank } = found;
    toolchain.programs[name] = program;
    if (isSystem(program) && isSystem(realpathSync(program))) return;
    const mounts = mountsFor(program, repo);
    toolchain.read.push(...mounts);
    if (mounts.some((mount) => isInside(mount, dirname(program)))) ranked.push({ folder: dirname(program), rank });
    else
      toolchain.links[name] =
        linkChain(program).find((hop) => mounts.some((it) => isInside(it, hop))) ?? realpathSync(program);
  });
  // In the user's order, since two of these folders may each have a `python3`.
  const ordered = ranked.toSorted((a, b) => a.rank - b.rank).map(({ folder }) => folder);
  toolchain.path = [...new Set([...ordered, '/usr/bin', '/bin'])];
  await addCompanions(toolchain, mentioned);
  return toolchain;
}

/** What some tools look for in the user's home, which a sandbox does not have, or fetch for themselves. */
async function addCompanions(
  { programs, read, path, env, standIns }: Toolchain,
  mentioned: readonly string[],
): Promise<void> {
  // uv writes in its folder of Pythons whenever it is told of one, so it finds them on the PATH instead.
  const pythons = programs.uv ? await uvPythons(programs.uv) : [];
  read.push(...pythons);
  path.push(...pythons.map((folder) => join(folder, 'bin')));
  // What `pip install --user` puts in ~/.local/bin is a few lines that import the rest from here.
  const userBase = join(homedir(), '.local');
  const userSites = namesIn(join(userBase, 'lib')).filter((name) => /^python\d/.test(name));
  const needsUserSite = Object.values(programs).some(
    (program) => dirname(realpathSync(program)) === join(userBase, 'bin') && /python/.test(firstLine(program)),
  );
  if (needsUserSite) read.push(...userSites.map((name) => join(userBase, 'lib', name)));
  if (needsUserSite) env.PYTHONUSERBASE = userBase;
  if (mentioned.includes('playwright')) {
    const browsers = playwrightBrowsers();
    read.push(...browsers.read);
    Object.assign(env, browsers.env);
  }
  for (const manager of programs.corepack ? ['pnpm', 'yarn'] : [])
    if (!programs[manager] && mentioned.includes(manager)) standIns[manager] = `exec corepack ${manager} "$@"`;
}

/** Fills the folder that leads a sandbox's PATH. */
export function layLinks({ links, standIns }: Toolchain, folder: string): void {
  rmSync(folder, { recursive: true });
  makePrivateFolder(folder);
  for (const [name, program] of Object.entries(links)) linkProgram(program, join(folder, name));
  for (const [name, script] of Object.entries(standIns))
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

/** Tests mention thousands of words, and one listing is quicker than a search for each. */
function programsIn(folder: string): string[] {
  try {
    return namesIn(folder).flatMap((name) => [name, name.replace(/\.(exe|cmd|bat|com)$/i, '')]);
  } catch {
    return [];
  }
}

async function locate(name: string, folders: string[], repo: string): Promise<Located | null> {
  let complaint = '';
  for (const found of which.sync(name, { all: true, nothrow: true, path: folders.join(delimiter) }) ?? []) {
    // A tool linked into the checkout, as by `npm link`, would run the user's copy of the code being worked on.
    if (isInside(repo, realpathSync(found))) continue;
    const rank = folders.findIndex((folder) => resolve(folder) === dirname(found));
    const shim = await askShim(found, repo);
    if (!shim) return { program: found, rank };
    if ('complaint' in shim.answer) complaint ||= shim.answer.complaint;
    // A repository's version file can name any folder. Only the manager's own installs are trusted.
    else if (isInside(shim.root, shim.answer.program) || isSystem(shim.answer.program)) return { ...shim.answer, rank };
  }
  return complaint ? { complaint } : null;
}
