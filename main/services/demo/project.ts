import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { git } from '#main/system/git/git.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { installed } from '#main/system/platform/installation.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { Demo } from '#shared/api/projects.ts';

/** Each mode's sample project in `assets/demo`, and what to run in it. */
export const demos = {
  autodev: {
    sample: 'tabsplit',
    track: 'settle-up',
    plan: 'conductor/tracks/settle-up/plan.md',
    commit: 'Split bills evenly',
  },
  autoresearch: { sample: 'anagrams', track: 'faster-grouping', plan: null, commit: 'Group anagrams' },
};

export const demoKind = {
  demo: true,
  needsSetUp: false,
  // The demo makes a repository of its own, which is never the user's current folder.
  namedFromAnywhere: true,
  fixedAgent: { agent: 'opencode', model: 'demo/scripted-model', payer: 'nobody, since the model is a script' },
};

const demosFolder = (): string => join(belayHome(), 'demo');

export function isDemoRepository(repo: string): boolean {
  return existsSync(demosFolder()) && isInside(realpathSync(demosFolder()), repo);
}

/** A fresh copy of the sample project, in a folder of its own, and what to run in it. */
export async function createDemo(mode: keyof typeof demos): Promise<Demo> {
  const { sample, commit, track, plan } = demos[mode];
  const folder = realpathSync(makePrivateFolder(demosFolder()));
  let repo = join(folder, sample);
  for (let number = 2; existsSync(repo); number++) repo = join(folder, `${sample}-${number}`);
  copyFolder(installed('assets', 'demo', sample), repo);
  await git(repo, ['init', '--initial-branch=main']);
  await git(repo, ['config', 'commit.gpgSign', 'false']);
  await git(repo, ['add', '--all', '--force']);
  await git(repo, ['commit', `--message=${commit}`], { env: await commitIdentity(repo) });
  return { repo, track, plan };
}

/** `fs.cp` cannot read from inside a packaged app's archive. */
function copyFolder(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    if (entry.isDirectory()) copyFolder(join(from, entry.name), join(to, entry.name));
    else writeFileSync(join(to, entry.name), readFileSync(join(from, entry.name)));
  }
}
