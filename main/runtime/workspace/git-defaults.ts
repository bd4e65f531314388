import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '#main/system/git/git.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { WorkspaceFolders } from './layout.ts';

// Tests that make scratch repositories rely on the user's git settings, which a sandbox cannot see. They get the few
// that matter as the system's settings, since those rank below whatever a test sets for itself.

export const gitDefaultsFile = ({ bin }: WorkspaceFolders): string => join(bin, '.gitconfig');

const quoted = (value = ''): string => `"${value.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, ' ')}"`;

export async function writeGitDefaults(folders: WorkspaceFolders): Promise<void> {
  const [identity, branch] = await Promise.all([
    commitIdentity(folders.repo),
    git(folders.repo, ['config', '--get', 'init.defaultBranch'], { expect: [1] }),
  ]);
  const lines = [
    '[include]\npath = /etc/gitconfig',
    `[user]\nname = ${quoted(identity.GIT_COMMITTER_NAME)}\nemail = ${quoted(identity.GIT_COMMITTER_EMAIL)}`,
    ...(branch.text ? [`[init]\ndefaultBranch = ${quoted(branch.text)}`] : []),
  ];
  writeFileSync(gitDefaultsFile(folders), `${lines.join('\n')}\n`);
}
