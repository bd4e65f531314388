import { quote } from 'shell-quote';
import type { Change } from '#main/system/git/objects.ts';
import { fromFolder } from '#main/system/git/project-folder.ts';
import type { Settings } from '#shared/schemas/settings.ts';
import { replaceBare } from '../jobs/bare-variables.ts';
import type { CommandRun, CommandRunner } from './command-runner.ts';

/** `quick_test`, and the files that it is to be told about. */
export interface QuickTest {
  command: string;
  paths: string[];
}

// Well inside what every OS allows a command line.
const mostBytes = 16_000;

/** Null when there is no quick test, or when the changed files cannot be put to it. */
export function quickTestFor(
  settings: Pick<Settings, 'quick_test' | 'folder'>,
  changes: readonly Change[],
): QuickTest | null {
  const paths = changes.filter(({ status }) => status !== 'D').map(({ path }) => fromFolder(settings.folder, path));
  const all = paths.join(' ');
  const canBeListed = paths.length > 0 && Buffer.byteLength(all) <= mostBytes && !/[\p{Cc}\uFFFD]/u.test(all);
  return settings.quick_test && canBeListed ? { command: settings.quick_test, paths } : null;
}

export async function runQuickTest(runner: CommandRunner, quick: QuickTest, timeoutMs: number): Promise<CommandRun> {
  return { ...(await runner.run(quickScript(quick), timeoutMs)), command: quick.command };
}

/**
 * The variable holds a name a line. Left bare it would be split at spaces and expanded as a pattern, so there an array
 * takes its place, which gives one argument a file.
 */
export function quickScript({ command, paths }: QuickTest): string {
  // A runner would take these for an option, or for a file of options.
  const words = paths.map((path) => path.replace(/^[-+@]/, './$&'));
  return [
    `belay_changed=(${quote(words)})`,
    `export BELAY_CHANGED="$(printf '%s\\n' "\${belay_changed[@]}")"`,
    replaceBare(command, 'BELAY_CHANGED', '"${belay_changed[@]}"'),
  ].join('\n');
}
