import { z } from 'zod';
import type { Commands } from '#shared/schemas/settings.ts';
import { withoutBom } from '../files/user-text.ts';

/** A committed tree, which is all that detection looks at: the workspace has nothing else. */
export interface ProjectFiles {
  paths: readonly string[];
  read: (path: string) => Promise<string>;
}

interface Detected {
  setup: string | null;
  test: string | null;
}

const report = '"$BELAY_REPORT"';
const teeToReport = (command: string): string => `set -o pipefail; ${command} | tee ${report}`;

/** Fills in the commands that the settings leave open. The first ecosystem with a test command wins. */
export async function detectCommands(
  configured: Commands,
  files: ProjectFiles,
  platform = process.platform,
): Promise<Commands> {
  const found = (
    await Promise.all([node(files), python(files, platform), cargo(files), go(files), make(files)])
  ).filter((it) => it !== null);
  const setups = found.flatMap(({ setup }) => setup ?? []);
  return {
    setup: (configured.setup ?? setups.join(' && ')) || null,
    test: (configured.test ?? found.find(({ test }) => test)?.test) || null,
    checks: configured.checks,
  };
}

const manifestSchema = z.looseObject({
  scripts: z.record(z.string(), z.string()).catch({}),
  packageManager: z.string().catch(''),
});
export type NodeManifest = z.infer<typeof manifestSchema>;

export function parseNodeManifest(text: string): NodeManifest {
  try {
    return manifestSchema.parse(JSON.parse(withoutBom(text)));
  } catch {
    return { scripts: {}, packageManager: '' };
  }
}

async function node({ paths, read }: ProjectFiles): Promise<Detected | null> {
  if (!paths.includes('package.json')) return null;
  const manifest = parseNodeManifest(await read('package.json'));
  const uses = (tool: string, lockfile: string): boolean =>
    paths.includes(lockfile) || manifest.packageManager.startsWith(`${tool}@`);
  const manager = uses('pnpm', 'pnpm-lock.yaml') ? 'pnpm' : uses('yarn', 'yarn.lock') ? 'yarn' : 'npm';
  const install = {
    npm: paths.includes('package-lock.json') ? 'npm ci' : 'npm install --no-package-lock',
    pnpm: 'pnpm install',
    yarn: 'yarn install',
  }[manager];
  const needsInstall = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'].some(
    (key) => Object.keys(manifest[key] ?? {}).length > 0,
  );
  return {
    setup: needsInstall || paths.includes('pnpm-workspace.yaml') ? install : null,
    test: nodeTest(manager, manifest.scripts.test) ?? (await packagesTest(manager, manifest, { paths, read })),
  };
}

/** For a monorepo whose root has no test script of its own. */
async function packagesTest(
  manager: string,
  root: NodeManifest,
  { paths, read }: ProjectFiles,
): Promise<string | null> {
  if (!root.workspaces && !paths.includes('pnpm-workspace.yaml')) return null;
  const everyPackage =
    manager === 'pnpm' ? 'pnpm --recursive --no-bail run test' : 'npm test --workspaces --if-present';
  for (const path of paths.filter((it) => /^([^/]+\/){1,3}package\.json$/.test(it)))
    if (nodeTest(manager, parseNodeManifest(await read(path)).scripts.test)) return everyPackage;
  return null;
}

function nodeTest(manager: string, script: string | undefined): string | null {
  if (!script || script.includes('no test specified')) return null;
  const plain = `${manager} test`;
  const withFlags = (flags: string): string => `${plain} ${manager === 'npm' ? '-- ' : ''}${flags}`;
  // Extra flags reach only the script's last command.
  const last = script.split(/&&|;|\|\s/).at(-1) ?? '';
  if (/\bvitest\b/.test(last)) return withFlags(`--reporter=default --reporter=junit --outputFile.junit=${report}`);
  if (/\bjest\b/.test(last)) return withFlags(`--json --outputFile=${report}`);
  if (/\bava\b/.test(last)) return teeToReport(withFlags('--tap'));
  if (/\b_?mocha\b/.test(last)) return teeToReport(withFlags('--reporter tap'));
  if (/\s--test(\s|$)/.test(script) && !script.includes('--test-reporter')) {
    const reporters = '--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit';
    return `NODE_OPTIONS="${reporters} --test-reporter-destination=\\"$BELAY_REPORT\\"" ${plain}`;
  }
  return /\b(tape?|node)\b/.test(last) ? teeToReport(plain) : plain;
}

async function python({ paths, read }: ProjectFiles, platform: NodeJS.Platform): Promise<Detected | null> {
  const requirements = paths.filter(
    (path) =>
      /^(requirements[\w.-]*|requirements\/(dev|tests?)|(dev|test)[-_]requirements)\.txt$/.test(path) &&
      !/docs?\b/.test(path),
  );
  const pyproject = paths.includes('pyproject.toml') ? await read('pyproject.toml') : '';
  const isPackage = paths.includes('setup.py') || /^\[(project|tool\.poetry)\]/m.test(pyproject);
  const hasTests = paths.some((path) => /^([^/]+\/)?(test_[^/]*|[^/]*_test)\.py$/.test(path));
  if (!pyproject && !isPackage && requirements.length === 0 && !hasTests) return null;
  const pytest = `-m pytest --continue-on-collection-errors --junitxml=${report}`;
  if (paths.includes('uv.lock')) {
    return { setup: 'uv sync --frozen --all-extras', test: `uv run --no-sync python ${pytest}` };
  }
  const setupCfg = paths.includes('setup.cfg') ? await read('setup.cfg') : '';
  const extra =
    testExtraIn(pyproject, 'project.optional-dependencies') ?? testExtraIn(setupCfg, 'options.extras_require');
  const wanted = [
    ...(isPackage ? [`-e ${extra ? `".[${extra}]"` : '.'}`] : []),
    ...requirements.map((path) => `-r ${path}`),
    'pytest',
  ];
  const [system, own] = platform === 'win32' ? ['python', '.venv/Scripts/python'] : ['python3', '.venv/bin/python'];
  return {
    // With the interpreter's own packages in view, a machine that has pytest needs no registry for it.
    setup: `${system} -m venv --system-site-packages .venv && ${own} -m pip install -q ${wanted.join(' ')}`,
    test: `${own} ${pytest}`,
  };
}

function testExtraIn(text: string, table: string): string | undefined {
  const body =
    withoutBom(text)
      .split(/^(?=\[)/m)
      .find((section) => section.startsWith(`[${table}]`)) ?? '';
  return ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name}\\s*=`, 'm').test(body));
}

async function cargo({ paths }: ProjectFiles): Promise<Detected | null> {
  return paths.includes('Cargo.toml')
    ? { setup: 'cargo fetch', test: teeToReport('cargo test --offline --no-fail-fast') }
    : null;
}

async function go({ paths }: ProjectFiles): Promise<Detected | null> {
  return paths.includes('go.mod') ? { setup: 'go mod download', test: teeToReport('go test -v ./...') } : null;
}

async function make({ paths, read }: ProjectFiles): Promise<Detected | null> {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => paths.includes(name));
  const text = makefile ? await read(makefile) : '';
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(text));
  return target ? { setup: null, test: `make ${target}` } : null;
}
