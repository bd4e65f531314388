import picomatch from 'picomatch';
import { git, nulSeparated } from '#main/system/git/git.ts';
import { readBlobs } from '#main/system/git/objects.ts';
import { programsOf } from '#main/system/sandbox/tool-mentions.ts';
import type { Settings } from '#shared/schemas/settings.ts';

const code = 'js mjs cjs jsx ts mts cts tsx py go rs java kt rb c cc cpp'.split(' ').map((ending) => `*.${ending}`);
const manifests = [
  'package.json',
  'pyproject.toml',
  'requirements*.txt',
  'setup.cfg',
  'go.mod',
  'Cargo.toml',
  'pom.xml',
  'build.gradle*',
];
const startsProcesses = [
  'child_process',
  'execa',
  'Bun.spawn',
  'Deno.Command',
  'subprocess',
  'os.system',
  'pexpect',
  'os/exec',
  'Command::new',
  'ProcessBuilder',
  'popen(',
  'Open3',
  'Process.spawn',
];

// Libraries that start a server or a browser do so from code that is not in the repository.
const startedByLibraries: [library: RegExp, programs: string[]][] = [
  [/redis/i, ['redis-server', 'redis-cli']],
  [/valkey/i, ['valkey-server', 'valkey-cli']],
  [
    /pytest[-_]postgresql|testing\.postgresql|pg[-_]?te?mp|pgtest|postgresql[-_]embedded/i,
    ['initdb', 'pg_ctl', 'postgres'],
  ],
  [/mongodb-memory-server|pymongo[-_]inmemory|pytest[-_]mongo/i, ['mongod']],
  [/playwright/i, ['playwright']],
];

const firstWord = String.raw`["'\x60]([A-Za-z][\w.+-]*)["'\x60 ]`;
const anyString = new RegExp(firstWord, 'g');
const firstArgument = new RegExp(
  String.raw`\b(?:spawn|exec|[Pp]open|run|call|check_|system|which|Command|LookPath|ProcessBuilder)[\w:]{0,20}\(\s{0,40}(?:ctx, )?\[?\s{0,40}${firstWord}`,
  'g',
);
const mostFiles = 300;

/** The names of the programs that a project's tests may start for themselves. Many are no program's name. */
export async function programsInTests(
  repo: string,
  commit: string,
  { folder, test_files }: Settings,
): Promise<string[]> {
  const matches = picomatch(
    test_files.flatMap((it) => [it, `${it.replace(/\/$/, '')}/**`]),
    { dot: true },
  );
  const isTest = (path: string): boolean => matches(path);
  const search = async (texts: string[], names: string[]): Promise<string[]> => {
    const places = names.map((name) => `:(glob)${folder ? `${folder.replace(/[*?[\\]/g, '\\$&')}/` : ''}**/${name}`);
    const args = ['grep', '-I', '-l', '-z', '-F', ...texts.flatMap((text) => ['-e', text]), commit, '--', ...places];
    const { text } = await git(repo, args, { expect: [1] });
    return nulSeparated(text)
      .map((object) => object.slice(commit.length + 1))
      .filter((path) => !path.includes('\n'));
  };
  const [starters, others] = await Promise.all([
    search(startsProcesses, code),
    search([''], [...manifests, '*.sh', '*.bats']),
  ]);
  const isScript = (path: string): boolean => /\.(sh|bats)$/.test(path);
  const paths = [
    ...starters.toSorted((a, b) => Number(isTest(b)) - Number(isTest(a))).slice(0, mostFiles),
    ...others.filter((path) => !isScript(path) || isTest(path)).slice(0, mostFiles),
  ];
  const texts = await readBlobs(
    repo,
    paths.map((path) => `${commit}:${path}`),
  );
  const names = paths.flatMap((path, at) => {
    const text = texts[at]?.toString() ?? '';
    if (isScript(path)) return programsOf(text);
    if (!starters.includes(path))
      return startedByLibraries.flatMap(([library, programs]) => (library.test(text) ? programs : []));
    // A test often keeps the name in a variable. In other code, such a string is too often a name by chance.
    return [...text.matchAll(isTest(path) ? anyString : firstArgument)].map(([, name = '']) => name);
  });
  return [...new Set(names)].filter((name) => /^\w[\w.+-]*$/.test(name));
}
