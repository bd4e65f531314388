import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import type { ProjectFiles } from '#main/system/files/project-files.ts';

/** What a Python project's files say that its tests need. */
export interface PythonProject {
  isPackage: boolean;
  isUvWorkspace: boolean;
  extra: string | undefined;
  /** The dependency groups for tests and development, and what they hold. */
  groups: string[];
  poetryGroups: string[];
  requirements: string[];
  requirementFiles: string[];
  /** The text of every file that may configure pytest. */
  settings: string;
  /** The plugins without which pytest refuses those settings. */
  plugins: string[];
  /** Modules to run, with their arguments. */
  checks: string[];
}

const forTests = ['test', 'tests', 'testing', 'dev'];
const requirementFile =
  /^((tests?\/)?requirements[\w.-]*|requirements\/(dev|test(s|ing)?)|(dev|tests?)[-_]requirements)\.txt$/;
const pluginByOption = {
  'pytest-cov': /--cov\b/,
  'pytest-xdist': /--numprocesses|addopts.*[\s"']-n\b/,
  'pytest-asyncio': /^asyncio_mode\b/m,
  'pytest-timeout': /--timeout\b/,
  'pytest-benchmark': /--benchmark-/,
};

const table = z.record(z.string(), z.unknown()).catch({});
const groupsSchema = z
  .record(z.string(), z.array(z.union([z.string(), z.object({ 'include-group': z.string() })])))
  .catch({});

function readToml(text: string): Record<string, unknown> {
  try {
    return parseToml(text);
  } catch {
    // The installer's own message will say what is wrong with it.
    return {};
  }
}

export async function readPythonProject({ paths, read }: ProjectFiles): Promise<PythonProject> {
  const [text, setupCfg, tox] = await Promise.all([read('pyproject.toml'), read('setup.cfg'), read('tox.ini')]);
  const pyproject = readToml(text);
  const tool = table.parse(pyproject.tool);
  const poetry = table.parse(tool.poetry);
  const allGroups = groupsSchema.parse(pyproject['dependency-groups']);
  const groups = forTests.filter((name) => name in allGroups);
  const poetryGroups = forTests.filter((name) => name in table.parse(poetry.group));

  // The development group holds far more than the tests need, so pip gets it only where there is no other.
  const reached = new Set(groups.slice(0, 1));
  const requirements: string[] = [];
  for (const name of reached)
    for (const entry of allGroups[name] ?? [])
      if (typeof entry === 'string') requirements.push(entry);
      else reached.add(entry['include-group']);
  const ofPoetry = table.parse(table.parse(poetry.group)[poetryGroups[0] ?? '']).dependencies;
  requirements.push(...Object.keys(table.parse(ofPoetry ?? poetry['dev-dependencies'])));

  const extras = table.parse(table.parse(pyproject.project)['optional-dependencies']);
  const cfgExtras = setupCfg.split(/^(?=\[)/m).find((section) => section.startsWith('[options.extras_require]')) ?? '';
  const pyExtras = /extras_require\s*=\s*\{[^}]*/.exec(await read('setup.py'))?.[0] ?? '';
  const settings = [
    text,
    setupCfg,
    tox.replace(/^\[(?!pytest\]).*(\r?\n(?!\[).*)*/gm, ''),
    await read('pytest.ini'),
  ].join('\n');
  const has = (...names: string[]): boolean => names.some((name) => paths.includes(name));
  return {
    isPackage: has('setup.py') || 'project' in pyproject || ('poetry' in tool && poetry['package-mode'] !== false),
    isUvWorkspace: 'workspace' in table.parse(tool.uv),
    extra: forTests.find(
      (name) =>
        name in extras ||
        new RegExp(`^${name}\\s*=`, 'm').test(cfgExtras) ||
        new RegExp(`["']${name}["']\\s*:`).test(pyExtras),
    ),
    groups,
    poetryGroups,
    requirements: requirements.filter((it) => /^\w/.test(it)),
    requirementFiles: paths.filter((path) => requirementFile.test(path) && !/docs?\b/.test(path)),
    settings,
    plugins: Object.entries(pluginByOption).flatMap(([name, option]) => (option.test(settings) ? name : [])),
    checks: [
      ...('ruff' in tool || has('ruff.toml', '.ruff.toml') ? ['ruff check --no-fix .'] : []),
      ...(has('.flake8') || /^\[flake8\]/m.test(`${setupCfg}\n${tox}`) ? ['flake8 --extend-exclude=.venv'] : []),
      ...('mypy' in tool || has('mypy.ini', '.mypy.ini')
        ? ['files' in table.parse(tool.mypy) ? 'mypy' : 'mypy .']
        : []),
    ],
  };
}
