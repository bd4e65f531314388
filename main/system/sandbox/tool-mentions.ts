import { parseNodeManifest, type ProjectFiles } from '../files/project-files.ts';

const toolName = /^\w[\w.+-]*$/;
const buildFiles = ['GNUmakefile', 'makefile', 'Makefile', 'justfile'];
const mostScripts = 20;

const wordsOf = (command: string): string[] => command.split(/[\s;&|()"'`=]+/);

/** The word that each command in a script starts with. Its other words are too often a tool's name by chance. */
export function programsOf(script: string): string[] {
  return script.split(/[\n;&|(`]+/).flatMap((command) => {
    const lead = /^[\s@+!-]*(?:(?:\w+=\S*|\w+\s*[:?]?=|if|then|else|do|while|exec|env|time|command -v)\s*)*/;
    const rest = command.replace(/^\s*#.*/, '').replace(/^\S+:(?!=).*/, '');
    return [rest.trim().split(/\s/)[0] ?? '', rest.replace(lead, '').split(/\s/)[0] ?? ''];
  });
}

/** The programs that `commands` may run: by name, or through the project's package scripts, makefile or shell scripts. */
export async function toolsMentioned(commands: readonly string[], { paths, read }: ProjectFiles): Promise<string[]> {
  const manifest = paths.includes('package.json') ? parseNodeManifest(await read('package.json')) : null;
  const recipes = await Promise.all(buildFiles.filter((name) => paths.includes(name)).map(read));
  const indirect = [...Object.values(manifest?.scripts ?? {}), ...recipes];
  const named = new Set([...commands, ...indirect].flatMap(wordsOf).map((word) => word.replace(/^@?\.\//, '')));
  const scripts = paths.filter((path) => named.has(path) && /(^|\/)[^./]+(\.(ba)?sh)?$/.test(path));
  const texts = [...indirect, ...(await Promise.all(scripts.slice(0, mostScripts).map(read)))];
  const subcommands = [...commands, ...texts].flatMap((text) => text.match(/\bcargo [a-z][\w-]*/g) ?? []);
  const names = [
    ...commands.flatMap(wordsOf),
    ...texts.flatMap(programsOf),
    ...subcommands.map((it) => it.replace(' ', '-')),
  ];
  return [...new Set(names)].filter((name) => toolName.test(name));
}
