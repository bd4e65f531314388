import { quoted, report, teeToReport } from './shell.ts';

// A test script often chains a linter, one or more runners and an audit. Flags reach only its last command, so such a
// script is taken apart: each runner gets its own report, a linter becomes a check, and an audit is left out.

export interface Manager {
  name: 'npm' | 'pnpm' | 'yarn' | 'bun';
  /** Yarn 2 and later may have no `node_modules`, and expand patterns in their own way. */
  hasOwnShell: boolean;
}

type Scripts = Record<string, string>;

export const linter =
  /^((npm|pnpm|yarn|bun)( run)? (test:)?lint\b|(npx )?(eslint|xo|(semi|ts-)?standard|prettier|biome|oxlint|jshint|tslint|stylelint)\b)/;
const typeCheck = /^(npx )?(vue-)?tsc\b.* --noEmit\b/;
const needsNetwork = /^(npx .*|npm|pnpm|yarn|yarn npm|bun) audit\b|^(npx )?(aud|audit-ci|snyk|nsp|codecov|coveralls)\b/;
const rewritesFiles = /--(fix|write|apply)\b|\s-w\b/;
const checkScripts = ['lint', 'typecheck', 'type-check', 'check-types', 'check:types', 'test:types'];
const scriptCall =
  /^(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|node --run|pnpm|yarn|npm(?= test))(?: -s| --silent)? ([\w:.-]+)(?: -s| --silent)?(?: --)?( .*)?$/;
const nodeReporters = '--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit';
const deepestCall = 8;

interface Runner {
  pattern: RegExp;
  flags?: string;
  variables?: string;
  /** It reports on its output. */
  tee?: boolean;
}

const program = (name: string): RegExp => new RegExp(`(^|[\\s/])${name}(\\.[cm]?js)?(\\s|$)`);
const nodeTest = /\s--test(?=\s|$)/;
const runners: Runner[] = [
  { pattern: program('vitest'), flags: `--reporter=default --reporter=junit --outputFile.junit=${report}` },
  { pattern: program('(jest|react-scripts test)'), flags: `--json --outputFile=${report}` },
  { pattern: program('ava'), flags: '--tap', tee: true },
  { pattern: program('_?mocha'), flags: '--reporter tap', tee: true },
  { pattern: program('bun test'), flags: `--reporter=junit --reporter-outfile=${report}` },
  {
    pattern: program('playwright(\\.js)? test'),
    flags: '--reporter=list,junit',
    variables: `PLAYWRIGHT_JUNIT_OUTPUT_NAME=${report} `,
  },
  { pattern: nodeTest, variables: `NODE_OPTIONS="${nodeReporters} --test-reporter-destination=\\"$BELAY_REPORT\\"" ` },
  { pattern: program('tape?'), tee: true },
];

const runnerOf = (step: string): Runner | undefined => runners.find(({ pattern }) => pattern.test(step));
const isCheck = (step: string): boolean => linter.test(step) || typeCheck.test(step);
const unquoted = (script: string): string =>
  script.replace(/'[^']*'|"(?:\\.|[^"\\])*"/g, (text) => '_'.repeat(text.length));
const isPlain = (step: string): boolean => !/[;|&<>()`#\n]/.test(unquoted(step));

/** Mocha refuses a second reporter, and Node wants a destination for each. */
function withoutReporter(step: string): string {
  return /mocha\b/.test(step)
    ? step.replace(/ (-R|--reporter)[ =]\S+/g, '')
    : step.replace(/ --test-reporter(-destination)?[ =]\S+/g, '');
}

/** With `instead`, that command stands in for the test script. */
export function commandsOfScripts(
  manager: Manager,
  scripts: Scripts,
  { instead = '', isMember = false } = {},
): { tests: string[]; checks: string[] } {
  const { name, hasOwnShell } = manager;
  const script = instead || (scripts.test ?? '').trim();
  const path = `PATH="$PWD/node_modules/.bin:${isMember ? '$OLDPWD/node_modules/.bin:' : ''}$PATH"; `;
  const direct = (step: string): string => (hasOwnShell ? `yarn exec ${quoted(step)}` : step);
  const withPath = (command: string): string => (hasOwnShell ? command : path + command);

  const named = checkScripts
    .filter((it) => scripts[it])
    .map((it) => ({ script: it, steps: stepsOfScript(it, scripts, manager) }));
  const usable = named.filter(
    ({ script, steps }) => !(steps ?? [scripts[script] ?? '']).some((it) => rewritesFiles.test(it)),
  );
  const checks = usable.map(({ script }) => `${name} run ${script}`);
  if (!script || script.includes('no test specified')) return { tests: [], checks };

  const steps = instead ? stepsOf(instead, scripts, manager, 0) : stepsOfScript('test', scripts, manager);
  const inChecks = named.flatMap(({ steps }) => steps ?? []).filter((step) => !runnerOf(step));
  const isLint = (step: string): boolean =>
    isCheck(step) || (inChecks.includes(step) && !/\b(tsc|tsd|build)\b/.test(step));
  const needed = steps?.filter((step) => !isLint(step) && !needsNetwork.test(step)) ?? [];
  const last =
    script
      .split(/&&|;|\|\s/)
      .at(-1)
      ?.trim() ?? '';
  const reporting = needed.filter(runnerOf);
  const isWhole =
    !instead &&
    needed.length === steps?.length &&
    reporting.length <= 1 &&
    reporting.every((step) => step === last && withoutReporter(step) === step);
  if (!steps || needed.length === 0 || isWhole) return { tests: [throughManager(name, last, script)], checks };

  const linting = steps.filter((step) => isLint(step) && !inChecks.includes(step) && !rewritesFiles.test(step));
  const tests: string[] = [];
  let before: string[] = [];
  for (const step of needed) {
    const runner = runnerOf(step);
    if (runner) {
      const { flags, variables = '', tee } = runner;
      const command = [...before, `${variables}${direct(withoutReporter(step))}${flags ? ` ${flags}` : ''}`].join(
        ' && ',
      );
      tests.push(tee ? teeToReport(withPath(command)) : withPath(command));
    }
    before = runner ? [] : [...before, direct(step)];
  }
  if (before.length > 0) tests.push(withPath(before.join(' && ')));
  return { tests, checks: [...checks, ...linting.map((step) => withPath(direct(step)))] };
}

/** The script as it is, with a report if its last command can be given flags. */
function throughManager(name: Manager['name'], last: string, script: string): string {
  const plain = name === 'bun' ? 'bun run test' : `${name} test`;
  const runner = runnerOf(last) ?? (nodeTest.test(script) ? runnerOf(' --test') : undefined);
  // One report for two runs of Node would name only the tests of the second.
  const clashes =
    runner?.pattern === nodeTest && (script.split(nodeTest).length > 2 || script.includes('--test-reporter'));
  if (!runner || clashes) return /\bnode\b/.test(last) ? teeToReport(plain) : plain;
  const { flags, variables = '', tee } = runner;
  const command = `${variables}${plain}${flags ? ` ${name === 'npm' ? '-- ' : ''}${flags}` : ''}`;
  return tee ? teeToReport(command) : command;
}

/** The programs that running a script starts, in order. Null if they cannot safely be run without it. */
function stepsOfScript(name: string, scripts: Scripts, manager: Manager, depth = 0, args = ''): string[] | null {
  const hook = (prefix: string): string => (manager.hasOwnShell ? '' : (scripts[prefix + name] ?? ''));
  const lines = [hook('pre'), `${scripts[name]}${args}`, hook('post')].filter(Boolean);
  return allOf(lines.map((line) => stepsOf(line, scripts, manager, depth)));
}

function stepsOf(line: string, scripts: Scripts, manager: Manager, depth: number): string[] | null {
  if (depth > deepestCall || /\$\{?npm_/.test(line)) return null;
  let at = 0;
  const pieces = unquoted(line)
    .split('&&')
    .map(({ length }) => line.slice(at, (at += length + 2) - 2).trim());
  return allOf(
    pieces.map((step) => {
      if (!isPlain(step) || /^(cd|export|set|source|\.) |^$/.test(step)) return null;
      const [, called = '', args = ''] = scriptCall.exec(step) ?? [];
      if (Object.hasOwn(scripts, called) && !/ (--workspaces?|-ws?|-r|--recursive|--filter|--prefix)\b/.test(args))
        return stepsOfScript(called, scripts, manager, depth + 1, args);
      const group = /^(?:run-s|npm-run-all)((?: \w[\w:.-]*)+)$/.exec(step)?.[1]?.trim().split(' ');
      return group?.every((it) => Object.hasOwn(scripts, it))
        ? allOf(group.map((it) => stepsOfScript(it, scripts, manager, depth + 1)))
        : [step];
    }),
  );
}

const allOf = (lists: (string[] | null)[]): string[] | null => (lists.every((it) => it !== null) ? lists.flat() : null);
