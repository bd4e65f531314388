import { posix } from 'node:path';
import type { Ecosystem, Selection } from './ecosystem.ts';
import { urlsIn } from './host.ts';
import type { Collect } from './reports/format.ts';
import { onlyFlags, rewriteProgram, teeToReport, withWords } from './shell.ts';

const isTest = (path: string): boolean => path.endsWith('_test.go') && !/(^|\/)(testdata\/|vendor\/|[._])/.test(path);

export const go: Ecosystem = {
  code: /\.go$/,
  marker: /^go\.mod$/,
  manifests: /(^|\/)go\.(mod|sum|work)$/,
  nests: true,
  runs: /\bgo test\b/,

  async detect({ paths }) {
    const modules = paths.filter((path) => path.endsWith('/go.mod')).map((path) => path.slice(0, -'go.mod'.length));
    const hasTests = paths.some((path) => isTest(path) && !modules.some((folder) => path.startsWith(folder)));
    // Code from before modules still builds the old way, as long as it imports only the standard library.
    if (!paths.includes('go.mod'))
      return hasTests && !paths.some((path) => /^package\.json$|^pyproject\.toml$|^Cargo\.toml$/.test(path))
        ? { setup: null, tests: [teeToReport('GO111MODULE=off go test -v ./...')], hasTests }
        : null;
    return {
      setup: 'go mod download',
      tests: [teeToReport('go test -v ./...')],
      checks: paths.some((path) => path.startsWith('.golangci.')) ? ['golangci-lint run'] : [],
      hasTests,
    };
  },

  narrow: (whole, selection) => rewriteProgram(whole, (command) => narrowToPackages(command, selection)),
  report: { looksLike: /^=== RUN\s/m, read: readGoTest },

  async registry(host) {
    const urls = urlsIn(await host.ask('go', ['env', 'GOPROXY']));
    const checksums = (await host.ask('go', ['env', 'GOSUMDB'])).split(/[+\s]/)[0];
    return { urls: [...urls, `https://${checksums}`], env: { GOPROXY: urls.join(',') } };
  },
};

function narrowToPackages(command: string, { files, names }: Selection): string | null {
  const match = /^go test(.*) \.\/\.\.\.(.*)$/.exec(command);
  const flags = `${match?.[1] ?? ''}${match?.[2] ?? ''}`;
  if (!match || !onlyFlags(flags)) return null;
  const tests = files.filter(isTest);
  // One panic ends a package's run, so an older test that a mutant upsets would keep these from running.
  const functions = new Set(names.flatMap((name) => /^\w+(?=\/|$)/.exec(name) ?? []));
  const only = functions.size > 0 && !flags.includes('-run') ? ` -run '^(${[...functions].join('|')})$'` : '';
  return withWords(
    `go test${flags}${only}`,
    tests.map((path) => (path.includes('/') ? `./${posix.dirname(path)}` : '.')),
  );
}

function readGoTest(text: string, collect: Collect): void {
  // A panic follows straight on the lines of the test that it ended, and of that test's parents.
  const panicked = new Set<number>();
  let running: number[] = [];
  for (const { 0: line, 1: indent, index } of text.matchAll(/^([ \t]*)--- FAIL: |^panic: |^=== |^(?:FAIL|ok)\s/gm)) {
    if (line === 'panic: ') for (const start of running) panicked.add(start);
    if (!indent) running = [];
    if (indent !== undefined) running.push(index);
  }
  const output = new Map<string, string>();
  for (const section of text.split(/^(?==== )/m)) {
    const name = /^=== \w+ +(\S+)/.exec(section)?.[1];
    if (name) output.set(name, section);
  }
  for (const { 1: word, 2: name, 3: broken, index } of text.matchAll(
    /^[ \t]*--- (PASS|FAIL|SKIP): (\S+)|^FAIL\t(\S+) \[\w+ failed\]/gm,
  )) {
    const failure = broken ? 'unloaded' : panicked.has(index) ? 'crashed' : 'failed';
    collect(
      name ?? `${broken}.test`,
      word === 'PASS' ? 'passed' : word === 'SKIP' ? 'skipped' : failure,
      output.get(name ?? ''),
    );
  }
}
