import { chmodSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { Project, transcriptOf } from './project.ts';

/** A project whose tests are shell scripts, for scenarios that are not about a test runner. */
export const quickProject = (files = {}, name?: string) =>
  new Project(
    {
      'package.json': null,
      'test/zero.test.js': null,
      'test/zero.sh': 'true\n',
      'belay.toml': `test = 'for it in test/*.sh; do sh "$it" || exit 1; done'\n`,
      ...files,
    },
    name,
  );

export const quickTask = {
  red: { write: { 'test/one.sh': 'test -f src/one.txt\n' } },
  green: { write: { 'src/one.txt': 'one\n' } },
};

export const saidBy = (campaign) =>
  transcriptOf(campaign)
    .flatMap(({ kind, text }) => (kind === 'message' ? text : []))
    .join('');

/** Runs a script in the agent's sandbox, and gives all that it printed. */
export async function inSandbox(project: Project, script: string) {
  return (await project.spawn('exec', '--', 'bash', '-c', `exec 2>&1; ${script}`)).stdout;
}

export function writeProgram(project: Project, path: string, text: string) {
  project.write({ [path]: text });
  chmodSync(path, 0o755);
}

/** Leaves only the system's programs on the PATH, bar one. */
export function uninstall(project: Project, program: string) {
  const bin = join(project.folder, 'system');
  mkdirSync(bin);
  for (const name of readdirSync('/usr/bin').filter((it) => it !== program && it !== 'node'))
    symlinkSync(join('/usr/bin', name), join(bin, name));
  symlinkSync(realpathSync(which.sync('node')), join(bin, 'node'));
  project.env.PATH = bin;
}

/** Runs the track, and merges it. A failure shows why. */
export async function runAndMerge(project: Project, ...flags: string[]) {
  const { json } = await project.run(...flags);
  if (json.status !== 'ready') throw new Error(`The campaign is not ready: ${json.error?.message ?? json.reason}`);
  const merged = (await project.belay('merge', json.id, ...flags)).json;
  if (merged.status !== 'merged') throw new Error(`The merge was refused: ${merged.error.message}`);
  return merged;
}
