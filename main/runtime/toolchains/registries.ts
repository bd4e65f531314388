import { posix } from 'node:path';
import type { ProjectFiles } from '#main/system/files/project-files.ts';
import { hostOf, type Registries } from '#main/system/sandbox/registries.ts';
import type { Toolchain } from '#main/system/sandbox/toolchain.ts';
import { Host } from './host.ts';
import { ecosystems } from './index.ts';

/** Gives the sandbox the versions of its tools that the project pins, where the machine has them. */
export async function pinTools(toolchain: Toolchain, files: ProjectFiles): Promise<void> {
  for (const ecosystem of ecosystems) await ecosystem.pinTools?.(toolchain, files);
}

/** Asks the managers that the project uses, or all of them for a project that has yet to choose. */
export async function findRegistries(toolchain: Toolchain, paths: readonly string[]): Promise<Registries> {
  const host = new Host(toolchain);
  const names = [...new Set(paths.map((path) => posix.basename(path)))];
  const used = ecosystems.filter(
    (it) => it.registry && names.some((name) => it.marker.test(name) || it.code.test(name)),
  );
  const answers = await Promise.all(
    (used.length > 0 ? used : ecosystems).map(async (it) =>
      it.registry?.(
        host,
        paths,
        names.some((name) => it.marker.test(name)),
      ),
    ),
  );
  const found = answers.filter((it) => it !== undefined);
  const variables = found.flatMap(({ env }) => Object.entries(env ?? {}));
  return {
    hosts: [...new Set(found.flatMap(({ urls }) => urls.flatMap((url) => hostOf(url) ?? [])))],
    env: Object.fromEntries(
      variables.flatMap(([name, url]) => (url ? [[name, url.replace(/\/\/[^/@,]*@/g, '//')]] : [])),
    ),
  };
}
