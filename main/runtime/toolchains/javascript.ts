import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { parseNodeManifest, type NodeManifest, type ProjectFiles } from '#main/system/files/project-files.ts';
import type { Ecosystem } from './ecosystem.ts';
import { urlsIn } from './host.ts';
import { narrowJavascript } from './javascript-narrow.ts';
import { commandsOfScripts, type Manager } from './javascript-scripts.ts';
import { inFolder } from './shell.ts';

const testFile = /(^|\/)(tests?|__tests__|e2e)\/.*\.[cm]?[jt]sx?$|[._](test|spec)\.[cm]?[jt]sx?$|^test\.[cm]?js$/;
const everyPackage =
  /^(npm|pnpm|yarn|bun) (?=.*\btest\b).*(--workspaces|-ws|-r|--recursive|workspaces (run|foreach)|--filter[ =]["']?\*["']?)( [\w =-]*)?$/;
// Past this the command would be too long to read, and the manager runs them without reports.
const mostPackages = 40;

/** What runs the tests of a package that has a runner and no script for it. */
const runnerByPackage = {
  vitest: 'vitest run',
  jest: 'jest',
  mocha: 'mocha',
  ava: 'ava',
  '@playwright/test': 'playwright test',
};

export const javascript: Ecosystem = {
  code: /\.([cm]?[jt]sx?|vue|svelte)$/,
  marker: /^package\.json$/,
  manifests: /(^|\/)(package\.json|pnpm-workspace\.yaml|bun\.lockb|\.yarnrc\.yml)$/,
  runs: /\b(npm|npx|pnpm|yarn|bun|node|node_modules|vitest|jest)\b/,

  async detect(files) {
    const { paths, read } = files;
    if (!paths.includes('package.json')) return null;
    const manifest = parseNodeManifest(await read('package.json'));
    const manager = await managerOf(manifest, files);
    const needsInstall = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'].some(
      (key) => Object.keys(manifest[key] ?? {}).length > 0,
    );
    const script = manifest.scripts.test ?? '';
    const own = commandsOfScripts(manager, manifest.scripts);
    const members =
      own.tests.length === 0 || everyPackage.test(script) ? await testsOfMembers(manager, manifest, files) : [];
    const runner = paths.some((path) => testFile.test(path)) && runnerWithoutScript(manager, manifest);
    const unscripted = runner ? commandsOfScripts(manager, manifest.scripts, { instead: runner }).tests : [];
    const tests = [members, own.tests, unscripted].find((it) => it.length > 0) ?? [];
    return {
      setup: needsInstall || paths.includes('pnpm-workspace.yaml') ? installWith(manager, paths) : null,
      tests,
      checks: own.checks,
      hasTests: tests.length > 0,
    };
  },

  narrow: narrowJavascript,

  // Yarn 1 refuses a project that pins a later Yarn, unless the project brings that one along.
  async pinTools({ programs, links, standIns }, { paths, read }) {
    if (!programs.corepack || !paths.includes('package.json')) return;
    if (!/^yarn@[2-9]/.test(parseNodeManifest(await read('package.json')).packageManager)) return;
    if (programs.yarn && paths.includes('.yarnrc.yml') && /^yarnPath:/m.test(await read('.yarnrc.yml'))) return;
    delete links.yarn;
    standIns.yarn = 'exec corepack yarn "$@"';
  },

  async registry(host, paths) {
    const [registry] = urlsIn(await host.ask('npm', ['config', 'get', 'registry']));
    const usesYarn = paths.some((path) => /(^|\/)yarn\.lock$/.test(path));
    const yarn = usesYarn ? urlsIn(await host.ask('yarn', ['config', 'get', 'registry'])) : [];
    const env = {
      npm_config_registry: registry,
      COREPACK_NPM_REGISTRY: registry?.replace(/\/$/, ''),
      YARN_NPM_REGISTRY_SERVER: registry,
    };
    return { urls: [registry ?? '', ...yarn], env };
  },
};

async function managerOf({ packageManager }: NodeManifest, { paths, read }: ProjectFiles): Promise<Manager> {
  const lockfiles = {
    pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
    yarn: ['yarn.lock'],
    bun: ['bun.lock', 'bun.lockb'],
    npm: [],
  };
  const names = ['pnpm', 'yarn', 'bun', 'npm'] as const;
  const name =
    names.find((it) => packageManager.startsWith(`${it}@`)) ??
    names.find((it) => lockfiles[it].some((lockfile) => paths.includes(lockfile))) ??
    'npm';
  const isModern =
    name === 'yarn' && (/^yarn@[2-9]/.test(packageManager) || /^__metadata:/m.test(await read('yarn.lock')));
  return { name, hasOwnShell: isModern };
}

function installWith({ name }: Manager, paths: readonly string[]): string {
  if (name === 'bun') return 'bun install --no-save';
  if (name !== 'npm') return `${name} install`;
  return paths.includes('package-lock.json') || paths.includes('npm-shrinkwrap.json')
    ? 'npm ci'
    : 'npm install --no-package-lock';
}

function runnerWithoutScript({ name }: Manager, { scripts, devDependencies }: NodeManifest): string | undefined {
  const script = ['test:unit', 'tests', 'unit'].find((it) => scripts[it]);
  if (script) return `${name} run ${script}`;
  const installed = Object.keys(devDependencies ?? {});
  return (
    Object.entries(runnerByPackage).find(([it]) => installed.includes(it))?.[1] ??
    (name === 'bun' ? 'bun test' : undefined)
  );
}

const patternsSchema = z
  .union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform(({ packages }) => packages)])
  .catch(['**']);

async function testsOfMembers(manager: Manager, root: NodeManifest, { paths, read }: ProjectFiles): Promise<string[]> {
  if (!root.workspaces && !paths.includes('pnpm-workspace.yaml')) return [];
  const listed =
    root.workspaces ??
    (await read('pnpm-workspace.yaml')
      .then((text): unknown => parseYaml(text))
      .catch(() => null));
  const patterns = patternsSchema
    .parse(listed)
    .map((it) => it.replace(/^(!?)\.\/|\/$/g, '$1'))
    .filter(Boolean);
  const ignore = patterns.filter((it) => it.startsWith('!')).map((it) => it.slice(1));
  const isMember = picomatch(
    patterns.filter((it) => !it.startsWith('!')),
    { ignore },
  );
  const tests: string[] = [];
  for (const path of paths.filter((it) => it.endsWith('/package.json'))) {
    const folder = path.slice(0, -'/package.json'.length);
    if (!isMember(folder)) continue;
    const own = commandsOfScripts(manager, parseNodeManifest(await read(path)).scripts, { isMember: true });
    tests.push(...own.tests.map((test) => inFolder(folder, test)));
  }
  if (tests.length <= mostPackages) return tests;
  return [manager.name === 'pnpm' ? 'pnpm --recursive --no-bail run test' : 'npm test --workspaces --if-present'];
}
