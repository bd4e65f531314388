import { homedir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Toolchain } from '#main/system/sandbox/toolchain.ts';
import { report } from './shell.ts';

// What Maven and Gradle have in common.

export const jvmCode = /\.(java|kt|groovy|scala)$/;

export const hasJvmTests = (paths: readonly string[]): boolean =>
  paths.some((path) => jvmCode.test(path) && /(^|\/)(test|\w+Test)\//.test(path));

/** Both write a report for each class, and leave those of earlier runs lying. */
export function gatheringReports(command: string, pattern: string): string {
  const find = `find . -path '${pattern}'`;
  return `${find} -delete; ${command}; status=$?; ${find} -exec cat {} + >${report}; exit $status`;
}

/** The classes of these test files. Null if one is a helper, which any test may use. */
export function testClasses(files: readonly string[]): string[] | null {
  const names = files.filter((path) => jvmCode.test(path)).map((path) => posix.parse(path).name);
  return names.length > 0 && names.every((name) => /^(Test\w*|\w+(Tests?|TestCase))$/.test(name)) ? names : null;
}

/** A wrapper script would download its tool. If it has done so for the user, the sandbox gets that copy. */
export function lendWrappersCopy(
  toolchain: Toolchain,
  tool: string,
  wrapperSettings: string,
  userFolder: string,
): void {
  const version = /^distributionUrl\s*=.*\/(\w[\w.-]*?)(-bin|-all)?\.zip\s*$/m.exec(wrapperSettings)?.[1];
  const cwd = join(homedir(), userFolder, 'wrapper', 'dists');
  const [program] = version ? globSync(`${version}{,-bin,-all}/*/{,*/}bin/${tool}`, { cwd, absolute: true }) : [];
  if (!program) return;
  toolchain.read.push(dirname(dirname(program)));
  toolchain.links[tool] = toolchain.programs[tool] = program;
}
