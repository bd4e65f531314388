import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '#main/system/files/folders.ts';
import type { ProjectFiles } from '#main/system/files/project-files.ts';
import type { Ecosystem } from './ecosystem.ts';
import { inThrowawayProject, urlsIn, type Host } from './host.ts';
import { readPythonProject, type PythonProject } from './python-project.ts';
import { onlyFlags, quoted, report, rewriteProgram, withWords } from './shell.ts';

const foundByPytest = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const foundByUnittest = /(^|\/)test[^/]*\.py$/;
const notOwn = /(^|\/)(vendor|third[-_]?party|node_modules|testdata|fixtures|examples?)\//;
const mostRead = 10;

const pipDefaults = `
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command("install").parse_args([])[0]
print(options.index_url, *options.extra_index_urls)
if options.index_url == PyPI.simple_url: print("https://" + PyPI.file_storage_domain)`;

export const python: Ecosystem = {
  code: /\.py$/,
  marker: /^(pyproject\.toml|setup\.py|requirements[\w.-]*\.txt)$/,
  manifests: /(^|\/)(pyproject\.toml|setup\.(py|cfg)|[^/]*requirements[^/]*\.txt|requirements\/[^/]*\.txt)$/,
  runs: /\b(pytest|python[\d.]*)\b/,

  async detect(files, platform) {
    const { paths } = files;
    const project = await readPythonProject(files);
    const isMarked = paths.some((path) => python.marker.test(path)) || project.requirementFiles.length > 0;
    // With no manifest, tests deep in the tree belong to some other project.
    const candidates = paths.filter(
      (path) => !notOwn.test(path) && (isMarked || /^(tests?\/.*|([^/]+\/)?[^/]+)$/.test(path)),
    );
    const usual = candidates.filter((path) => foundByPytest.test(path));
    const isUsual = await holdsTests(usual, files);
    const isUnittest =
      !isUsual &&
      (await holdsTests(
        candidates.filter((path) => foundByUnittest.test(path)),
        files,
      ));
    if (!isMarked && usual.length === 0 && !isUnittest) return null;

    const own = platform === 'win32' ? '.venv/Scripts/python' : '.venv/bin/python';
    const run = paths.includes('uv.lock') ? 'uv run --no-sync python' : own;
    const patterns =
      isUnittest && !project.settings.includes('python_files') ? ' --override-ini=python_files=test*.py' : '';
    const isDjango = paths.includes('manage.py') && !project.settings.includes('DJANGO_SETTINGS_MODULE');
    return {
      setup: await setupFor(project, files, platform === 'win32' ? 'python' : 'python3', own),
      tests: [
        isDjango
          ? `${run} manage.py test`
          : `${run} -m pytest --continue-on-collection-errors${patterns} --junitxml=${report}`,
      ],
      isGuess: !project.isPackage && !paths.some((path) => path.endsWith('.py')),
      checks: project.checks.map((check) => `${run} -m ${check}`),
      hasTests: isUsual || isUnittest || (isMarked && /python_files|--doctest-modules/.test(project.settings)),
    };
  },

  narrow: (whole, { files }) =>
    rewriteProgram(whole, (command) => {
      const match = /^(?:(?:uv|poetry) run (?:--[\w-]+ )*)?(?:\S*python[\d.]* -m |\S*\/)?pytest( .*)?$/.exec(command);
      if (!match || !onlyFlags(match[1] ?? '') || /--doctest/.test(command)) return null;
      const tests = files.filter((path) => foundByPytest.test(path));
      // Without a settings file, pytest names tests from a root that it works out from the paths.
      return withWords(command.includes('--rootdir') ? command : `${command} --rootdir=.`, tests);
    }),

  async registry(host, _, inUse) {
    const fromPip = urlsIn(await host.ask('python3', ['-c', pipDefaults]));
    const urls = fromPip.length === 0 && inUse && host.path('uv') ? await askUv(host) : fromPip;
    const uvIndex = process.env.UV_DEFAULT_INDEX ?? process.env.UV_INDEX_URL;
    return { urls: [...urls, uvIndex ?? ''], env: { PIP_INDEX_URL: urls[0], UV_DEFAULT_INDEX: uvIndex } };
  },
};

/** A script such as `test_model.py` is not always a test. */
async function holdsTests(candidates: readonly string[], { read }: ProjectFiles): Promise<boolean> {
  for (const path of candidates.slice(0, mostRead))
    if (/\bdef test|\bTestCase\b|\bpytest\b/.test(await read(path))) return true;
  return candidates.length > mostRead;
}

async function setupFor(
  project: PythonProject,
  { paths, read }: ProjectFiles,
  system: string,
  own: string,
): Promise<string> {
  const { groups, poetryGroups, isPackage, extra, requirementFiles, requirements, plugins } = project;
  const runners = ['pytest', ...plugins];
  const lockfile = ['uv.lock', 'poetry.lock'].find((name) => paths.includes(name));
  if (lockfile) {
    const locked = await read(lockfile);
    const missing = runners.filter((name) => !locked.includes(`name = "${name}"`)).join(' ');
    if (lockfile === 'uv.lock') {
      const members = project.isUvWorkspace ? ' --all-packages' : '';
      const sync = `uv sync --frozen --all-extras${members}${groups.map((name) => ` --group ${name}`).join('')}`;
      return missing ? `${sync} && uv pip install -q ${missing}` : sync;
    }
    const wanted = [...new Set([...groups, ...poetryGroups])].map((name) => ` --with ${name}`).join('');
    const install = `POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_KEYRING_ENABLED=false poetry install --no-interaction --all-extras${wanted}`;
    return missing ? `${install} && ${own} -m pip install -q ${missing}` : install;
  }
  const wanted = [
    ...(isPackage ? [`-e ${extra ? `".[${extra}]"` : '.'}`] : []),
    ...requirementFiles.map((path) => `-r ${path}`),
    ...new Set([...requirements.map(quoted), ...runners]),
  ];
  // With the interpreter's own packages in view, a machine that has pytest needs no registry for it.
  return `${system} -m venv --system-site-packages .venv && ${own} -m pip install -q ${wanted.join(' ')}`;
}

/** uv has no command that prints its index. A lockfile names it, and then the host of its files. */
function askUv(host: Host): Promise<string[]> {
  const manifest = '[project]\nname = "probe"\nversion = "0"\ndependencies = ["iniconfig"]\n[tool.uv.workspace]\n';
  return inThrowawayProject({ 'pyproject.toml': manifest }, async (cwd) => {
    await host.ask('uv', ['lock', '--no-build', '--no-python-downloads'], { cwd });
    const lockfile = join(cwd, 'uv.lock');
    return urlsIn(isFile(lockfile) ? readFileSync(lockfile, 'utf8') : '');
  });
}
