import { execa } from 'execa';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import type { Toolchain } from '#main/system/sandbox/toolchain.ts';

export const urlsIn = (text: string): string[] => text.match(/https?:\/\/[^\s'",|()<>]+/g) ?? [];

/** Asks the user's tools about their settings: always outside the repository, which must not be able to add a host. */
export class Host {
  readonly #programs: Toolchain['programs'];

  constructor({ programs }: Toolchain) {
    this.#programs = programs;
  }

  path(tool: string): string | undefined {
    return this.#programs[tool];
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
  const folder = mkdtempSync(join(tmpdir(), 'belay-registry-'));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
