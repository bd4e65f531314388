import { parseNodeManifest } from '#main/system/files/project-files.ts';

const scriptCall =
  /(?:(?:^|[\s;&|])(?:(?:ba)?sh(?:\s+-[eux]+)*|node|python3?|ruby|perl)\s+|(?:^|[;&|])\s*(?=[\w.-]+\/))(?:\.\/)?(\w[\w./-]*|\.\w[\w./-]*)/gm;
const packageCall =
  /\b(?:(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?|node\s+--run[\s=])(?:-\S+\s+)*([\w:.-]+)/g;
const groupCall = /\b(?:npm-run-all|run-[sp]|concurrently)\s+([^;&|\n]+)/g;

/** The files that the commands run as programs, directly or by way of the scripts in a package.json. */
export function calledScripts(commands: string, packageJson: string): string[] {
  const { scripts } = parseNodeManifest(packageJson);
  const indirect = reachedScripts(commands, scripts).map((name) => scripts[name] ?? '');
  const paths = [commands, ...indirect].flatMap((line) => [...line.matchAll(scriptCall)].map(([, path = '']) => path));
  return [...new Set(paths)];
}

/** The names of the scripts that the commands run, with those that these run in turn. */
export function reachedScripts(commands: string, scripts: Record<string, string>): string[] {
  const names = Object.keys(scripts);
  const reached = new Set<string>();
  const add = (name: string): void => {
    for (const prefix of ['pre', '', 'post']) if (names.includes(prefix + name)) reached.add(prefix + name);
  };
  const follow = (line: string): void => {
    for (const [, name = ''] of line.matchAll(packageCall)) add(name === 't' ? 'test' : name);
    for (const [, words = ''] of line.matchAll(groupCall))
      for (const word of words.split(/[\s"']+/)) {
        const [start = '', ...afterStar] = word.replace(/^(npm|pnpm|yarn):/, '').split('*');
        for (const name of names) if (afterStar.length > 0 ? name.startsWith(start) : name === start) add(name);
      }
  };
  // A monorepo's tools run each package's `test` without naming it in a way that can be followed.
  if (/\b(npm|pnpm|yarn|bun|turbo|lerna|nx|node_modules)\b/.test(commands)) add('test');
  follow(commands);
  for (const name of reached) follow(scripts[name] ?? '');
  return [...reached].sort();
}
