import { filesContaining, treeHolds } from '#main/system/git/attributes.ts';
import { blobPieces, type BlobPiece } from '#main/system/git/blob-pieces.ts';
import { git } from '#main/system/git/git.ts';
import { throughPointers } from '#main/system/git/lfs.ts';
import { asCommitted } from '#main/system/git/line-endings.ts';
import { mergeTreeSince, type MergedTree } from '#main/system/git/merge-tree.ts';
import {
  diffTrees,
  editTree,
  filesAt,
  readBlobs,
  readText,
  writeBlob,
  writeCommit,
  type Change,
  type NewCommit,
  type TreeEdit,
} from '#main/system/git/objects.ts';
import { addLooseRef, resolveRef, setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { ProjectFiles } from '#main/system/files/project-files.ts';
import type { WorkspaceFolders } from './layout.ts';

export interface Line {
  number: number;
  text: string;
}

/** The objects and refs of a workspace's git directory. Nothing here touches the work tree. */
export interface WorkspaceGit {
  /** Where the project lies, unless at the top. Paths here start at the top, and those in a test report at this folder. */
  folder?: string;
  diff(from: string, to: string): Promise<Change[]>;
  patch(from: string, to: string): Promise<string>;
  /** The lines that a change added and removed, each with its number in its own version of the file. */
  lines(change: Change): Promise<{ added: Line[]; removed: Line[] }>;
  /** The files of a tree that hold any of these texts. */
  search(tree: string, texts: readonly string[]): Promise<string[]>;
  /** The content of blobs, a piece at a time. For a pointer to a file in LFS, that file's. */
  contents(hashes: readonly string[]): AsyncIterable<BlobPiece>;
  /** Whether any file of a tree holds a text, which must be one line. It is kept out of git's arguments. */
  holds(tree: string, secret: string): Promise<boolean>;
  /** Stores a file's content, and returns its hash. */
  write(text: string): Promise<string>;
  /** `object` is a hash or `<tree>:<path>`. One that does not exist is empty. */
  read(object: string): Promise<string>;
  /** As `read`, for several hashes in one call to git. */
  readAll(hashes: string[]): Promise<string[]>;
  files(tree: string): Promise<ProjectFiles>;
  editTree(tree: string, edits: readonly TreeEdit[]): Promise<string>;
  /** Makes in `ours` the changes from the commit `since` to `theirs`. Those two may be trees. */
  merge(since: string, ours: string, theirs: string): Promise<MergedTree>;
  has(object: string): Promise<boolean>;
  /** Text from the user's checkout, with the line endings that their git would commit at `path`. */
  asCommitted(baseCommit: string, path: string, text: string): Promise<string>;
  /** Writes a commit in the user's name, and moves no ref. */
  commit(draft: Pick<NewCommit, 'tree' | 'parents' | 'message'>): Promise<string>;
  setRef(ref: string, to: string): Promise<void>;
  /** As `setRef`, but quicker, for a ref that does not exist yet. */
  addRef(ref: string, to: string): void;
}

export function workspaceGit({ gitDir, repo, lfs }: WorkspaceFolders, folder?: string): WorkspaceGit {
  let identity: Promise<Record<string, string>> | undefined;
  const diffText = async (...args: string[]): Promise<string> =>
    (await git(gitDir, ['diff', '--no-ext-diff', '--no-textconv', '--no-color', ...args])).text;
  return {
    folder,
    diff: (from, to) => diffTrees(gitDir, from, to),
    patch: (from, to) => diffText(from, to),
    async lines({ before, after, status }) {
      if (status === 'A') return { added: numbered(await readText(gitDir, after.hash)), removed: [] };
      if (status === 'D') return { added: [], removed: numbered(await readText(gitDir, before.hash)) };
      return linesOfPatch(await diffText('--text', '--ignore-space-at-eol', '-U0', before.hash, after.hash));
    },
    search: (tree, texts) => filesContaining(gitDir, tree, texts),
    contents: (hashes) => throughPointers(blobPieces(gitDir, hashes), lfs),
    holds: (tree, secret) => treeHolds(gitDir, tree, secret),
    write: (text) => writeBlob(gitDir, text),
    read: (object) => readText(gitDir, object),
    readAll: async (hashes) => (await readBlobs(gitDir, hashes)).map(String),
    files: (tree) => filesAt(gitDir, tree),
    editTree: (tree, edits) => editTree(gitDir, tree, edits),
    merge: (since, ours, theirs) => mergeTreeSince(gitDir, since, ours, theirs),
    has: async (object) => (await resolveRef(gitDir, object)) !== null,
    asCommitted: (baseCommit, path, text) => asCommitted(repo, baseCommit, path, text),
    commit: async (draft) => writeCommit(gitDir, { ...draft, identity: await (identity ??= commitIdentity(repo)) }),
    setRef: (ref, to) => setRef(gitDir, ref, to),
    addRef: (ref, to) => addLooseRef(gitDir, ref, to),
  };
}

export function numbered(text: string): Line[] {
  return text.split('\n').map((line, index) => ({ number: index + 1, text: line }));
}

/** `patch` is of one file, and has no lines of context. */
function linesOfPatch(patch: string): { added: Line[]; removed: Line[] } {
  const lines = { added: [] as Line[], removed: [] as Line[] };
  let [oldNumber, newNumber] = [0, 0];
  for (const line of patch.slice(patch.indexOf('\n@@') + 1 || patch.length).split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [oldNumber, newNumber] = [Number(hunk[1]), Number(hunk[2])];
    else if (line.startsWith('+')) lines.added.push({ number: newNumber++, text: line.slice(1) });
    else if (line.startsWith('-')) lines.removed.push({ number: oldNumber++, text: line.slice(1) });
  }
  return lines;
}
