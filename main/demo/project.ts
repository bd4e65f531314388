import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git/git.ts';
import { commitIdentity } from '../git/repository.ts';
import { isInside } from '../store/files.ts';
import { belayHome, installed, makePrivateFolder } from '../store/paths.ts';

export const demoTrack = 'settle-up';

const demosFolder = (): string => join(belayHome(), 'demo');

export function isDemoRepository(repo: string): boolean {
  return existsSync(demosFolder()) && isInside(realpathSync(demosFolder()), repo);
}

/** A fresh copy of the sample project, in a folder of its own. */
export async function createDemoRepository(): Promise<string> {
  const folder = realpathSync(makePrivateFolder(demosFolder()));
  let repo = join(folder, 'tabsplit');
  for (let number = 2; existsSync(repo); number++) repo = join(folder, `tabsplit-${number}`);
  copyFolder(installed('assets', 'demo', 'tabsplit'), repo);
  await git(repo, ['init', '--initial-branch=main']);
  await git(repo, ['config', 'commit.gpgSign', 'false']);
  await git(repo, ['add', '--all', '--force', '--verbose']);
  await git(repo, ['commit', '--message=Split bills evenly'], { env: await commitIdentity(repo) });
  return repo;
}

/** `fs.cp` cannot read from inside a packaged app's archive. */
function copyFolder(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    if (entry.isDirectory()) copyFolder(join(from, entry.name), join(to, entry.name));
    else writeFileSync(join(to, entry.name), readFileSync(join(from, entry.name)));
  }
}
