import { execa } from 'execa';
import { mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { belayHome } from '#main/system/store/home.ts';
import { homedir } from 'node:os';
import { join, parse } from 'node:path';
import type { Toolchain } from '#main/system/sandbox/toolchain.ts';

export const urlsIn = (text: string): string[] => text.match(/https?:\/\/[^\s'",|()<>]+/g) ?? [];

const registriesFolder = (): string => makePrivateFolder(join(belayHome(), 'registries'));
const answerSchema = z.object({ installation: z.string(), urls: z.array(z.string()) });

/** Asks the user's tools about their settings: always outside the repository, which must not be able to add a host. */
export class Host {
  readonly #programs: Toolchain['programs'];

  constructor({ programs }: Toolchain) {
    this.#programs = programs;
  }

  path(tool: string): string | undefined {
    return this.#programs[tool];
  }

  /** For a tool that is slow to ask, and whose answer changes only with its installation. */
  async remembered(tool: string, find: () => Promise<string[]>): Promise<string[]> {
    const program = this.#programs[tool];
    if (!program) return [];
    const installation = `${realpathSync(program)} ${statSync(program).mtimeMs}`;
    const file = join(registriesFolder(), `${tool}.json`);
    const known = readJson(file, answerSchema);
    if (known?.installation === installation) return known.urls;
    const urls = await find();
    if (urls.length > 0) writeFileSync(file, JSON.stringify({ installation, urls }));
    return urls;
  }

  /** What the tool prints. Nothing, if it is not installed. */
  async ask(
    tool: string,
    args: string[],
    { cwd = parse(homedir()).root, env = {}, timeout = 20_000 } = {},
  ): Promise<string> {
    const program = this.#programs[tool];
    const options = { cwd, timeout, reject: false, env: { COREPACK_ENABLE_NETWORK: '0', ...env } } as const;
    return program ? (await execa(program, args, options)).stdout : '';
  }
}

/** For a tool that tells where it downloads from only when it is given a project. */
export async function inThrowawayProject<T>(
  files: Record<string, string>,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  // Tools read settings from the folders above, and anyone can write in the temporary one.
  const folder = mkdtempSync(join(registriesFolder(), 'probe-'));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
