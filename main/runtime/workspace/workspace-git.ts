import { git } from '#main/system/git/git.ts';
import { asCommitted } from '#main/system/git/line-endings.ts';
import {
  diffTrees,
  editTree,
  filesAt,
  readText,
  writeCommit,
  type Change,
  type NewCommit,
  type TreeEdit,
} from '#main/system/git/objects.ts';
import { addLooseRef, setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { ProjectFiles } from '#main/system/settings/detect.ts';
import type { WorkspaceFolders } from './layout.ts';

/** The objects and refs of a workspace's git directory. Nothing here touches the work tree. */
export interface WorkspaceGit {
  diff(from: string, to: string): Promise<Change[]>;
  patch(from: string, to: string): Promise<string>;
  /** The lines that a change added and removed. */
  lines(change: Change): Promise<{ added: string[]; removed: string[] }>;
  /** `object` is a hash or `<tree>:<path>`. One that does not exist is empty. */
  read(object: string): Promise<string>;
  files(tree: string): Promise<ProjectFiles>;
  editTree(tree: string, edits: readonly TreeEdit[]): Promise<string>;
  /** Text from the user's checkout, with the line endings that their git would commit at `path`. */
  asCommitted(baseCommit: string, path: string, text: string): Promise<string>;
  /** Writes a commit in the user's name, and moves no ref. */
  commit(draft: Pick<NewCommit, 'tree' | 'parents' | 'message'>): Promise<string>;
  setRef(ref: string, to: string): Promise<void>;
  /** As `setRef`, but quicker, for a ref that does not exist yet. */
  addRef(ref: string, to: string): void;
}

export function workspaceGit({ gitDir, repo }: WorkspaceFolders): WorkspaceGit {
  let identity: Promise<Record<string, string>> | undefined;
  const diffText = async (...args: string[]): Promise<string> =>
    (await git(gitDir, ['diff', '--no-ext-diff', '--no-textconv', '--no-color', ...args])).text;
  return {
    diff: (from, to) => diffTrees(gitDir, from, to),
    patch: (from, to) => diffText(from, to),
    async lines({ before, after, status }) {
      if (status === 'A') return { added: (await readText(gitDir, after.hash)).split('\n'), removed: [] };
      if (status === 'D') return { added: [], removed: (await readText(gitDir, before.hash)).split('\n') };
      const text = await diffText('--text', '--ignore-space-at-eol', '-U0', before.hash, after.hash);
      const body = text.slice(text.indexOf('\n@@') + 1 || text.length).split('\n');
      const marked = (mark: string): string[] =>
        body.filter((line) => line.startsWith(mark)).map((line) => line.slice(1));
      return { added: marked('+'), removed: marked('-') };
    },
    read: (object) => readText(gitDir, object),
    files: (tree) => filesAt(gitDir, tree),
    editTree: (tree, edits) => editTree(gitDir, tree, edits),
    asCommitted: (baseCommit, path, text) => asCommitted(repo, baseCommit, path, text),
    commit: async (draft) => writeCommit(gitDir, { ...draft, identity: await (identity ??= commitIdentity(repo)) }),
    setRef: (ref, to) => setRef(gitDir, ref, to),
    addRef: (ref, to) => addLooseRef(gitDir, ref, to),
  };
}
