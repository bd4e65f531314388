import { basename } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { WorkspaceGit } from '#main/runtime/workspace/workspace-git.ts';
import type { Change } from '#main/system/git/objects.ts';
import { parseNodeManifest, type NodeManifest } from '#main/system/settings/detect.ts';
import type { Commands } from '#shared/schemas/settings.ts';

const runnerConfig =
  /^((vitest|jest|ava|playwright|karma|cypress)\.(config|conf|workspace|setup)\..+|\.mocharc(\..+)?|\.taprc|pytest\.(ini|toml)|\.pytest\.ini|tox\.ini|nextest\.toml|phpunit\.xml|\.rspec|sitecustomize\.py)$/;

const everyCommand = ({ test, checks }: Commands): string => [test ?? '', ...checks].join('\n');

const scriptCall =
  /(?:(?:^|[\s;&|])(?:(?:ba)?sh(?:\s+-[eux]+)*|node|python3?|ruby|perl)\s+|(?:^|[;&|])\s*(?=[\w.-]+\/))(?:\.\/)?([\w./-]+)/gm;

export const runsPackageScripts = (commands: Commands): boolean =>
  /\b(npm|pnpm|yarn|bun)\b/.test(everyCommand(commands));

/** The files that the commands run as programs, directly or by way of the scripts in `manifest`, a package.json. */
export function calledScripts(commands: Commands, manifest: string): string[] {
  const lines = everyCommand(commands);
  const indirect = runsPackageScripts(commands) ? reachedScripts(parseNodeManifest(manifest), lines) : [];
  return [lines, ...indirect].flatMap((line = '') => [...line.matchAll(scriptCall)].map(([, path = '']) => path));
}

/** Reduces a file to the part that defines how tests run. Undefined for a file that has no such part. */
function definingPart(
  path: string,
  commands: Commands,
  scripts: readonly string[],
): ((text: string) => string) | undefined {
  const name = basename(path);
  const lines = everyCommand(commands);
  if (runnerConfig.test(name) || scripts.includes(path)) return (text) => text;
  if (/^(GNUm|[Mm])akefile$/.test(path) && /\bmake\b/.test(lines)) return (text) => makeRules(text, lines);
  if (name.startsWith('vite.config.')) return (text) => /\btest\s*:[\s\S]*/.exec(text)?.[0] ?? '';
  if (name === 'package.json') return (text) => nodeTestKeys(text, lines);
  if (name === 'pyproject.toml') return (text) => tomlKeys(text, ['tool.pytest']);
  if (name === 'Cargo.toml')
    return (text) => tomlKeys(text, ['test', 'lib.test', 'lib.doctest', 'lib.harness', 'package.autotests']);
  if (name === 'setup.cfg') return (text) => /^\[tool:pytest\].*(\r?\n(?!\[).*)*/m.exec(text)?.[0].trim() ?? '';
  if (name === '.npmrc')
    return (text) => (text.match(/^(script-shell|node-options|ignore-scripts).*/gm) ?? []).join('\n');
  // Fixtures are part of the tests. Hooks decide which tests run, and what counts as passing.
  if (name === 'conftest.py')
    return (text) => (text.match(/^(def pytest_|collect_ignore).*(\n[ \t].*|\n(?=\n))*/gm) ?? []).join('\n').trim();
  return undefined;
}

function reachedScripts(manifest: NodeManifest, commands: string): (string | undefined)[] {
  const reached = new Set(['test']);
  const reach = (line: string): void => {
    for (const [, name = ''] of line.matchAll(
      /\b(?:npm|pnpm|yarn|bun)\s+(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/g,
    ))
      reached.add(name);
  };
  reach(commands);
  for (const name of reached) reach(manifest.scripts[name] ?? '');
  return [...reached].flatMap((name) => ['pre', '', 'post'].map((prefix) => manifest.scripts[prefix + name]));
}

function nodeTestKeys(text: string, commands: string): string {
  const manifest = parseNodeManifest(text);
  const values = [
    ...reachedScripts(manifest, commands),
    ...['jest', 'mocha', 'ava', 'tap', 'vitest'].map((key) => manifest[key]),
  ];
  return values.some((value) => value !== undefined) ? JSON.stringify(values) : '';
}

function tomlKeys(text: string, paths: string[]): string {
  try {
    const document = parseToml(text);
    const values = paths.map((path) =>
      path.split('.').reduce<unknown>((table, key) => (table as Record<string, unknown> | undefined)?.[key], document),
    );
    return values.some((value) => value !== undefined) ? JSON.stringify(values) : '';
  } catch {
    return text;
  }
}

function makeRules(text: string, commands: string): string {
  const targets = new Set(commands.split(/\s+/));
  return [...text.matchAll(/^([\w.-]+)\s*:(?!=).*(\r?\n\t.*)*/gm)]
    .filter(([, target = '']) => targets.has(target))
    .map(([rule]) => rule)
    .join('\n');
}

/** The files among `changes` in which the definition of how tests run has changed. */
export async function movedRunnerConfig(
  git: Pick<WorkspaceGit, 'read'>,
  changes: readonly Change[],
  commands: Commands,
  scripts: readonly string[],
): Promise<string[]> {
  const moved: string[] = [];
  for (const { path, status, before, after } of changes) {
    const part = definingPart(path, commands, scripts);
    // A new package of a monorepo brings a manifest with it, and that changes nothing about the existing tests.
    if (!part || (status === 'A' && /\/(package\.json|Cargo\.toml|pyproject\.toml)$/.test(path))) continue;
    const [old, now] = await Promise.all([
      status === 'A' ? '' : git.read(before.hash),
      status === 'D' ? '' : git.read(after.hash),
    ]);
    if (part(old) !== part(now)) moved.push(path);
  }
  return moved;
}
