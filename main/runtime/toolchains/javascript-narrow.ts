import { parseNodeManifest } from '#main/system/files/project-files.ts';
import type { Selection } from './ecosystem.ts';
import { linter } from './javascript-scripts.ts';
import { needsWholeSuite, onlyFlags, quoted, rewriteProgram, withWords } from './shell.ts';

// Node runs whatever file it is handed, so it gets only those that it would find by itself.
const foundByNode = /(^|\/)(test\/.+|test(-[^/]+)?|[^/]+[._-]test)\.[cm]?js$/;

export async function narrowJavascript(whole: string, selection: Selection): Promise<string | null> {
  // A script that was taken apart sets the PATH, and may build before it starts its runner.
  const [, before = '', rest = whole] = /^(PATH="[^"]*"; (?:.* && )?)(.*)$/.exec(whole) ?? [];
  const narrowed = await rewriteProgram(rest, (command) => narrowProgram(command, selection));
  return narrowed && before + narrowed;
}

async function narrowProgram(command: string, { files, read }: Selection): Promise<string | null> {
  const [, manager, extra = ''] = /^(npm|pnpm|yarn|bun(?= run))(?: run)? test( .*)?$/.exec(command) ?? [];
  const { pretest = '', test = '' } = manager ? parseNodeManifest(await read('package.json')).scripts : {};
  const script = manager ? test.trim() : command.replace(/^(npx|pnpm exec|yarn) /, '');
  if (!onlyFlags(extra) || needsWholeSuite.test(script)) return null;
  const last = script.split(' && ').at(-1) ?? '';
  // Mocha adds paths to those of its settings, and AVA drops the file from the names when it runs only one.
  const [, runner, rest = ''] = /^(vitest(?: run)?|jest|playwright test|bun test|node)( .*)?$/.exec(last) ?? [];
  if (!runner || !onlyFlags(rest) || /\bcd /.test(script)) return null;
  if (runner === 'node' && !/ --test( |$)/.test(rest)) return null;
  const scripts = files.filter((path) => /\.[cm]?[jt]sx?$/.test(path));
  // Whether Node finds a TypeScript test by itself depends on its version.
  if (runner === 'node' && scripts.some((path) => !/\.[cm]?js$/.test(path))) return null;
  // These read a path as a regular expression.
  if (/jest|playwright/.test(runner) && scripts.some((path) => /[()+^$|\\]/.test(path))) return null;
  const picked = runner === 'node' ? scripts.filter((it) => foundByNode.test(it)) : scripts;
  const steps = [pretest, script].flatMap((it) => it.split(' && ')).filter(Boolean);
  const needed = steps.filter((step) => !linter.test(step));
  if (needed.length === steps.length)
    return withWords(manager === 'npm' && !/ --( |$)/.test(extra) ? `${command} --` : command, picked);
  // A linter is slow, and would refuse most mutants before any test had run.
  const direct = withWords(needed.join(' && ') + extra.replace(/^ --( |$)/, '$1'), picked);
  return direct && `PATH="$PWD/node_modules/.bin:$PATH" bash -c ${quoted(direct)}`;
}
