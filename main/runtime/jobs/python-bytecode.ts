import { join, parse } from 'node:path';
import { quote } from 'shell-quote';
import type { WorkspaceFolders } from '../workspace/layout.ts';

/**
 * Python trusts cached bytecode by a file's size and second, so that of another tree could give a false verdict. This
 * bash keeps the cache in `scratch` and drops the project's own part. That of the libraries saves seconds on each run.
 */
export function withFreshBytecode(
  { scratch, tree }: Pick<WorkspaceFolders, 'scratch' | 'tree'>,
  script: string,
): string {
  const cache = join(scratch, 'pycache');
  const own = quote([join(cache, tree.slice(parse(tree).root.length))]);
  return `export PYTHONPYCACHEPREFIX=${quote([cache])}
[ ! -e ${own} ] || find ${own}/ -mindepth 1 -maxdepth 1 ! -name .venv ! -name venv -exec rm -rf {} + || exit
${script}`;
}
