import type { Selection } from './ecosystem.ts';
import { ecosystems } from './index.ts';
import { folderOf, inFolder, joinParts, partsOf } from './shell.ts';

const mostFiles = 50;

/**
 * The test command for just these test files, with the names that the whole suite gives. Null if that is not safe.
 * `names` are the tests that matter, if they are known.
 */
export async function narrowTo(
  test: string,
  files: readonly string[],
  read: Selection['read'],
  names: readonly string[] = [],
): Promise<string | null> {
  if (files.length > mostFiles) return null;
  const parts = partsOf(test);
  const kept: string[] = [];
  for (const part of parts) {
    const { folder, command } = folderOf(part);
    const prefix = folder && `${folder}/`;
    const own = files.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    const runners = ecosystems.filter(({ runs }) => runs.test(command));
    const isOthers =
      runners.length > 0 && !runners.some(({ code, wraps }) => wraps || own.some((path) => code.test(path)));
    if (own.length === 0 || isOthers) continue;
    const selection = { files: own, names, read: (path: string) => read(prefix + path).catch(() => '') };
    let narrowed: string | null | undefined;
    for (const runner of runners) narrowed ??= await runner.narrow?.(command, selection);
    kept.push(narrowed ? inFolder(folder, narrowed) : part);
  }
  const command = joinParts(kept);
  return command === test ? null : command;
}
