import { posix } from 'node:path';
import { parseNodeManifest } from '#main/system/settings/detect.ts';

// Node runs whatever file it is handed, so it gets only those that it would find by itself.
const foundByNode = /(^|\/)(test\/.+|test(-[^/]+)?|[^/]+[._-]test)\.[cm]?js$/;
const linter = /^((npm|pnpm|yarn)( run)? (test:)?lint\b|(npx )?(eslint|xo|standard|prettier|biome|oxlint)\b)/;
const mostFiles = 50;

type Read = (path: string) => Promise<string>;

const wrapped =
  /^((?:set -o pipefail; )?(?:\w+=(?:"(?:[^"\\]|\\.)*"|[\w./:-]*) )*)([^;&|<>`()\n]+?)( \| tee "\$BELAY_REPORT")?$/;
const onlyFlags = (words: string): boolean => /^( (--|--?[\w.-]+(=\S+)?|--reporter tap))*$/.test(words);
// A threshold on coverage would fail any part of the suite.
const needsWholeSuite = /--(cov|workspaces?|recursive|all|shard)\b|--coverage/;

/** The test command for just these test files, with the names that the whole suite gives. Null if that is not safe.
 * `names` are the tests that matter, if they are known. */
export async function narrowTo(
  test: string,
  files: readonly string[],
  read: Read,
  names: readonly string[] = [],
): Promise<string | null> {
  const [, before = '', command = '', after = ''] = wrapped.exec(test.trim()) ?? [];
  if (files.length > mostFiles || needsWholeSuite.test(command)) return null;
  const readOrEmpty: Read = (path) => read(path).catch(() => '');
  for (const runner of [narrowPython, narrowGo, narrowCargo, narrowNode]) {
    const narrowed = await runner(command, files, readOrEmpty, names);
    if (narrowed) return before + narrowed + after;
  }
  return null;
}

const quoted = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** Each word stays text, to the shell and to the runner. */
function withWords(command: string, words: readonly string[]): string | null {
  if (words.length === 0 || words.some((word) => /^[-@]|[\n*?[\]{}]|::/.test(word))) return null;
  return [command, ...new Set(words.map(quoted))].join(' ');
}

async function narrowNode(command: string, files: readonly string[], read: Read): Promise<string | null> {
  const [, manager, extra = ''] = /^(npm|pnpm|yarn)(?: run)? test( .*)?$/.exec(command) ?? [];
  const { pretest = '', test = '' } = manager ? parseNodeManifest(await read('package.json')).scripts : {};
  const script = manager ? test.trim() : command.replace(/^(npx|pnpm exec|yarn) /, '');
  if (!onlyFlags(extra) || needsWholeSuite.test(script)) return null;
  const last = script.split(' && ').at(-1) ?? '';
  // Mocha adds paths to those of its settings, and AVA drops the file from the names when it runs only one.
  const [, runner, rest = ''] = /^(vitest(?: run)?|jest|node)( .*)?$/.exec(last) ?? [];
  if (!runner || !onlyFlags(rest) || /\bcd /.test(script)) return null;
  if (runner === 'node' && !/ --test( |$)/.test(rest)) return null;
  const scripts = files.filter((path) => /\.[cm]?[jt]sx?$/.test(path));
  // Whether Node finds a TypeScript test by itself depends on its version.
  if (runner === 'node' && scripts.some((path) => !/\.[cm]?js$/.test(path))) return null;
  // Jest reads a path as a regular expression.
  if (runner === 'jest' && scripts.some((path) => /[()+^$|\\]/.test(path))) return null;
  const picked = runner === 'node' ? scripts.filter((it) => foundByNode.test(it)) : scripts;
  const steps = [pretest, script].flatMap((it) => it.split(' && ')).filter(Boolean);
  const needed = steps.filter((step) => !linter.test(step));
  if (needed.length === steps.length)
    return withWords(manager === 'npm' && !/ --( |$)/.test(extra) ? `${command} --` : command, picked);
  // A linter is slow, and would refuse most mutants before any test had run.
  const direct = withWords(needed.join(' && ') + extra.replace(/^ --( |$)/, '$1'), picked);
  return direct && `PATH="$PWD/node_modules/.bin:$PATH" bash -c ${quoted(direct)}`;
}

async function narrowPython(command: string, files: readonly string[]): Promise<string | null> {
  const match = /^(?:(?:uv|poetry) run (?:--[\w-]+ )*)?(?:\S*python[\d.]* -m |\S*\/)?pytest( .*)?$/.exec(command);
  if (!match || !onlyFlags(match[1] ?? '') || /--doctest/.test(command)) return null;
  const tests = files.filter((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path));
  // Without a settings file, pytest names tests from a root that it works out from the paths.
  return withWords(command.includes('--rootdir') ? command : `${command} --rootdir=.`, tests);
}

async function narrowGo(
  command: string,
  files: readonly string[],
  _: Read,
  names: readonly string[],
): Promise<string | null> {
  const match = /^go test(.*) \.\/\.\.\.(.*)$/.exec(command);
  const flags = `${match?.[1] ?? ''}${match?.[2] ?? ''}`;
  if (!match || !onlyFlags(flags)) return null;
  const tests = files.filter((path) => path.endsWith('_test.go') && !/(^|\/)(testdata\/|[._])/.test(path));
  // One panic ends a package's run, so an older test that a mutant upsets would keep these from running.
  const functions = new Set(names.flatMap((name) => /^\w+(?=\/|$)/.exec(name) ?? []));
  const only = functions.size > 0 && !flags.includes('-run') ? ` -run '^(${[...functions].join('|')})$'` : '';
  return withWords(
    `go test${flags}${only}`,
    tests.map((path) => (path.includes('/') ? `./${posix.dirname(path)}` : '.')),
  );
}

async function narrowCargo(command: string, files: readonly string[], read: Read): Promise<string | null> {
  if (!/^cargo test( (--(offline|no-fail-fast|locked|frozen|release|all-features|features=\S+)))*$/.test(command))
    return null;
  // These tables can move a target, or turn it off.
  if (/^\[(workspace|\[test\])\]|^(autotests|test|doctest|path)\s*=/m.test(await read('Cargo.toml'))) return null;
  const targets = new Set<string>();
  for (const path of files.filter((it) => it.endsWith('.rs'))) {
    const name = /^tests\/(\w[\w-]*)(\/main)?\.rs$/.exec(path)?.[1];
    if (name) targets.add(`--test ${name}`);
    else if (!path.startsWith('src/')) return null;
    else {
      const [hasLibrary, text] = [(await read('src/lib.rs')) !== '', await read(path)];
      const hasExamples = hasLibrary && /```|~~~/.test(text);
      // Cargo runs doctests only alone, or with everything.
      if (hasExamples) targets.add('--doc');
      if (!hasExamples || /#\[.*test/.test(text)) targets.add(hasLibrary ? '--lib --bins' : '--bins');
    }
  }
  if (targets.size === 0 || (targets.has('--doc') && targets.size > 1)) return null;
  return [command, ...targets].join(' ');
}
